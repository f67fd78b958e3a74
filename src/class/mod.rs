//! Grades a class: a course site's export in, and grades, pages and a gradebook out.
//!
//! An [`Export`] is sorted into a [`Roster`]. A [`Run`] grades each submission and leaves its
//! results in the [`Store`], and their [`Summary`] fills a [`Gradebook`].

mod contest;
mod export;
mod fingerprint;
mod gather;
mod gradebook;
mod layout;
mod overrides;
mod record;
mod roster;
mod run;
mod store;
mod submitters;
mod summary;

use std::path::Path;

pub use contest::GROUP as CONTEST_GROUP;
pub use export::Export;
pub use fingerprint::Fingerprint;
pub use gradebook::Gradebook;
pub use overrides::Overrides;
pub use record::{Record, Status};
pub use roster::Roster;
pub use run::Run;
pub use store::Store;
pub use summary::{Row, Summary};

use crate::suite::SuiteError;

/// What stops a whole class. Nothing that a student hands in does.
#[derive(Debug, thiserror::Error)]
pub enum ClassError {
    #[error("{file}: {problem}")]
    File { file: String, problem: String },
    #[error(transparent)]
    Suite(#[from] SuiteError),
    #[error("cannot start the threads that grade: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("cannot fill in a page: {0}")]
    Page(#[from] minijinja::Error),
}

impl ClassError {
    fn at(file: &Path, problem: impl ToString) -> Self {
        Self::File {
            file: file.display().to_string(),
            problem: problem.to_string(),
        }
    }

    fn unreadable(file: &Path, cause: impl std::fmt::Display) -> Self {
        Self::at(file, format!("cannot be read: {cause}"))
    }
}

/// A name or an id with its case and punctuation gone, which sites and people change freely.
fn fold(name: &str) -> String {
    let letters = name.chars().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}
