//! Runs a program on a case, in a [`Workspace`], and says what happened. It judges nothing.

mod batch;
pub mod dialogue;
mod ending;
mod error;
pub mod junit;
mod line;
mod setup;
mod talk;
mod tools;
mod trusted;
mod unit_tests;
mod validator;
mod workspace;

pub use batch::run_batch;
pub use ending::describe;
pub use error::GradeError;
pub use junit::TestResult;
pub use line::program_name;
pub use setup::{Run, Setup};
pub use talk::{Talk, talk};
pub use trusted::Trusted;
pub use unit_tests::{UnitTestRun, run_unit_tests};
pub use validator::{Interacted, Ruling, Validators};
pub use workspace::{Workspace, read_saved};
