//! Answers an interactive program's prompts, and judges what comes of it.

mod advice;
mod board;
mod file;
mod habits;
mod judge;
mod matching;
mod menu;
mod pattern;
mod play;
mod reply;
mod results;
mod rules;
mod screen;
mod script;
mod stage;
mod steps;
mod talk;
#[cfg(test)]
mod tests;
mod transcript;
mod values;

pub use play::play;
pub use rules::Dialogue;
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
