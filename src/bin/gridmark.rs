//! The grader.

use std::process::ExitCode;

#[cfg(harness)]
fn main() -> ExitCode {
    gridmark::cli::main()
}

#[cfg(not(harness))]
fn main() -> ExitCode {
    eprintln!("gridmark: grading needs Linux. Use WSL or a virtual machine.");
    ExitCode::from(2)
}
