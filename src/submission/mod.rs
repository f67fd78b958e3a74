//! Turns a file, a folder or an archive into a built [`Program`]. The original is only read.

pub mod archive;
mod build;
mod custom;
mod headers;
mod languages;
mod mains;
mod make;
mod native;
mod program;
mod provide;
mod stage;
mod tree;
mod workshop;

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use build::{Build, Builder};
pub use languages::Language;
pub use program::Program;
pub use provide::Provided;
pub use stage::Staged;

use crate::sandbox::SandboxError;

/// What a person has settled for one submission.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// The source file, Makefile or folder to build, by the end of its path.
    pub source: Option<PathBuf>,
    /// A folder of files that replace the submission's, or add to them.
    pub overlay: Option<PathBuf>,
    /// More rules for answering its prompts.
    pub dialogue: Option<PathBuf>,
}

/// Why a submission has no score, and what would give it one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{reason}\n  {remedy}")]
pub struct Unjudged {
    pub reason: String,
    pub remedy: String,
}

impl Unjudged {
    /// Both texts are escaped here, as they quote the names of a student's files.
    pub fn new(reason: impl AsRef<str>, remedy: impl AsRef<str>) -> Self {
        let escape = |text: &str| {
            let lines: Vec<_> = text.lines().map(crate::text::escape).collect();
            lines.join("\n")
        };
        Self {
            reason: escape(reason.as_ref()),
            remedy: escape(remedy.as_ref()),
        }
    }
}

/// Every way to end with neither a program nor a failed build. None is the student's zero.
#[derive(Debug, thiserror::Error)]
pub enum SubmissionError {
    #[error(transparent)]
    Unjudged(#[from] Unjudged),
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error("cannot work on a copy of the submission: {0}")]
    Copy(#[from] io::Error),
}
