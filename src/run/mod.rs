//! Runs a program on a case, in a [`Workspace`], and says what happened. It judges nothing.

mod batch;
pub mod dialogue;
mod ending;
mod error;
mod trusted;
mod workspace;

pub use batch::{Run, run_batch};
pub use ending::describe;
pub use error::GradeError;
pub use trusted::Trusted;
pub use workspace::{Workspace, read_saved};
