//! The crossword reference: as a command, as a parser, and as a solver judged by `naive`.

mod command;
mod hard;
mod invalid;
#[cfg(harness)]
#[path = "../boggle/naive_grading.rs"]
mod naive_grading;
mod properties;
mod sketch;
