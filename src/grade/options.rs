//! What a command asks of the grader.

use std::time::Instant;

use crate::run::dialogue::Driver;
use crate::submission::Provided;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Patterns for the cases to run; none means all but those run on request.
    pub only: Vec<String>,
    pub strict: bool,
    pub seed: u64,
    pub provided: Vec<Provided>,
    /// The words that name the suite on the command line, for commands to paste.
    pub suite_arguments: Vec<String>,
    /// Whether the report is for a student who may not have the suite.
    pub for_students: bool,
    /// Whether failures are rerun to find their place in the source.
    pub explain: bool,
    /// Whether a program that hangs still gets every case's whole limit.
    pub full_limits: bool,
    /// No case runs past this moment.
    pub deadline: Option<Instant>,
    /// Plays the cases that have a `script`.
    pub driver: Option<&'static dyn Driver>,
}
