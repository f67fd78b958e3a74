//! The grader.

use std::process::ExitCode;

#[cfg(harness)]
fn main() -> ExitCode {
    gridmark::cli::main()
}

#[cfg(not(harness))]
fn main() -> ExitCode {
    eprintln!("gridmark: grading needs Linux or macOS. On Windows, use WSL.");
    ExitCode::from(2)
}
