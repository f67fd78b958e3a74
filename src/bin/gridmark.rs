//! The grader.

use std::process::ExitCode;

#[cfg(target_os = "linux")]
fn main() -> ExitCode {
    gridmark::cli::main()
}

#[cfg(not(target_os = "linux"))]
fn main() -> ExitCode {
    eprintln!("gridmark: grading needs Linux. Use WSL or a virtual machine.");
    ExitCode::from(2)
}
