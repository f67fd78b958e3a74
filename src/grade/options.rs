//! What a command asks of the grader.

use crate::run::dialogue::Driver;
use crate::submission::Provided;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Patterns for the cases to run; none means all but those run on request.
    pub only: Vec<String>,
    pub strict: bool,
    pub seed: u64,
    pub provided: Vec<Provided>,
    /// The suite as it was named on the command line, for commands to paste.
    pub suite_argument: String,
    /// Plays the cases that have a `script`.
    pub driver: Option<&'static dyn Driver>,
}
