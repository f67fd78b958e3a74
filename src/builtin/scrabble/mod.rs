//! Answers the prompts of Scrabble Junior and its board builder, and judges what comes of it.
//!
//! Each module uses only those listed before it:
//!
//! | Module | Job |
//! |---|---|
//! | `board`, `script` | What a case types, and what must come of it |
//! | `dictionary` | The word list that a program is given |
//! | `rules` | Which rules could answer a screen |
//! | `choices` | The picks of one run, where rules leave a choice |
//! | `talk` | Answers one run, and logs it |
//! | `layout`, `loops`, `runner` | Sets up a run's folder, and runs the program there |
//! | `judge` | A run to a conclusion |
//! | `search`, `calibrate` | Tries other picks, and fixes those that carry the plain runs |
//! | `draft`, `advice`, `teach` | New rules, found by trial or typed by a person |
//! | `session` | All of this, for the grader |

mod advice;
mod board;
mod calibrate;
mod choices;
mod dictionary;
mod draft;
mod judge;
mod layout;
mod loops;
pub mod replay;
mod rules;
mod runner;
mod script;
mod search;
mod session;
mod talk;
pub mod teach;
#[cfg(test)]
mod tests;

pub use session::ScrabbleDriver;
