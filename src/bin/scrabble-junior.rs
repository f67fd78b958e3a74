//! Plays Scrabble Junior.

use std::process::ExitCode;

use gridmark::programs::scrabble::{game, run_on_stdio};

fn main() -> ExitCode {
    run_on_stdio(game::run)
}
