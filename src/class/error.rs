//! What stops a whole class. Nothing that a student hands in does.

use std::path::Path;

use crate::suite::SuiteError;
use crate::text;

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
    pub(super) fn at(file: &Path, problem: impl ToString) -> Self {
        Self::File {
            file: text::escape(file.display().to_string()),
            problem: problem.to_string(),
        }
    }

    pub(super) fn unreadable(file: &Path, cause: impl std::fmt::Display) -> Self {
        Self::at(file, format!("cannot be read: {cause}"))
    }

    pub(super) fn unwritable(file: &Path, cause: impl std::fmt::Display) -> Self {
        Self::at(file, format!("cannot be written: {cause}"))
    }
}
