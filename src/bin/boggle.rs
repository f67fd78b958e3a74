//! The `boggle` command.

use std::process::ExitCode;
use std::{env, io};

fn main() -> ExitCode {
    let args: Vec<_> = env::args_os().skip(1).collect();
    ExitCode::from(gridmark::programs::boggle::run(
        &args,
        &mut io::stdin().lock(),
        &mut io::stdout().lock(),
        &mut io::stderr(),
    ))
}
