//! Why a run could not be observed.

use std::io;

use serde::{Deserialize, Serialize};

/// Only `NotExecutable` says anything about the program.
#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error("the program cannot be executed: {0}")]
    NotExecutable(io::Error),
    #[error(
        "this machine cannot keep a submission away from your files: {0}. \
         To run programs that you trust without that protection, pass --no-isolation"
    )]
    Unprotected(String),
    #[error("{0}")]
    Machine(String),
}

/// A `SandboxError` on its way from a warden.
#[derive(Debug, Serialize, Deserialize)]
pub enum Failure {
    NotExecutable { errno: i32 },
    Unprotected(String),
    Machine(String),
}

impl From<Failure> for SandboxError {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::NotExecutable { errno } => {
                Self::NotExecutable(io::Error::from_raw_os_error(errno))
            }
            Failure::Unprotected(reason) => Self::Unprotected(reason),
            Failure::Machine(reason) => Self::Machine(reason),
        }
    }
}

pub trait Context<T> {
    /// Blames the machine: "cannot `action`: the cause".
    fn cannot(self, action: &str) -> Result<T, Failure>;
}

impl<T, E: std::error::Error> Context<T> for Result<T, E> {
    fn cannot(self, action: &str) -> Result<T, Failure> {
        self.map_err(|cause| Failure::Machine(format!("cannot {action}: {cause}")))
    }
}
