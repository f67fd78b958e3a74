//! Judges what a program did in each case, and adds the verdicts up into a [`Report`].
//! Nothing here prints.

mod batch;
mod blame;
mod checker;
mod dialogue;
mod diff;
mod finding;
mod grader;
mod judge;
mod memcheck;
mod options;
mod outcome;
mod paste;
mod report;
mod rubric;
mod schedule;
mod score;
mod select;

pub use blame::{FailureGroup, failure_groups};
pub use diff::lines_from;
pub use finding::{Attempt, Finding};
pub use grader::Grader;
pub use options::Options;
pub use paste::saved_command;
pub use report::{CaseResult, FORMAT, Failure, GroupResult, Report, Verdict};
pub use rubric::GroupWorth;
pub use select::select;

pub use crate::run::GradeError;
