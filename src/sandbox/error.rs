//! Why a run could not be observed.

use serde::{Deserialize, Serialize};

/// Only `NotExecutable` says anything about the program.
#[derive(Debug, thiserror::Error, Serialize, Deserialize)]
pub enum SandboxError {
    #[error("the program cannot be executed: {0}")]
    NotExecutable(String),
    #[error(
        "this machine cannot keep a submission away from your files: {0}. \
         To go on without that protection, pass --no-isolation. \
         That is fine for checking your own homework, or any program that you trust"
    )]
    Unprotected(String),
    /// The back end in use cannot run this kind of job fairly. It can still run other kinds.
    #[error("{0}")]
    Unsupported(String),
    #[error("{0}")]
    Machine(String),
}

pub type Result<T> = std::result::Result<T, SandboxError>;

pub trait Context<T> {
    /// Blames the machine: "cannot `action`: the cause".
    fn cannot(self, action: &str) -> Result<T>;
}

impl<T, E: std::error::Error> Context<T> for std::result::Result<T, E> {
    fn cannot(self, action: &str) -> Result<T> {
        self.map_err(|cause| SandboxError::Machine(format!("cannot {action}: {cause}")))
    }
}
