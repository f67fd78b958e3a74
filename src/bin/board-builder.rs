//! Builds boards for Scrabble Junior.

use std::process::ExitCode;

use gridmark::programs::scrabble::{builder, run_on_stdio};

fn main() -> ExitCode {
    run_on_stdio(builder::run)
}
