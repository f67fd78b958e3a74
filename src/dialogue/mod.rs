//! Answers an interactive program's prompts, and judges what comes of it.

mod board;
mod file;
mod habits;
mod pattern;
mod reply;
mod rules;
mod script;
mod steps;

pub use rules::{Dialogue, DialogueError};
pub use script::Script;

use crate::sandbox::Observation;

/// One case's talk with a program.
#[derive(Debug)]
pub struct Play {
    /// Its status is `Exited(0)` where we stopped the program, or its end is not held against it.
    pub observation: Observation,
    /// What was printed, without colours, and what was typed, between `«` and `»`.
    pub transcript: String,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    AsExpected,
    Differs {
        message: String,
        want: String,
        got: String,
    },
    /// The fault may be the dialogue's. The advice names the prompt and a rule to start from.
    Stuck {
        advice: String,
    },
    /// The program ended without reading anything.
    Silent,
}
