//! The crossword reference as a command.

use std::process::ExitCode;
use std::{env, io};

fn main() -> ExitCode {
    let args: Vec<_> = env::args_os().skip(1).collect();
    let (mut stdin, mut stdout) = (io::stdin().lock(), io::stdout().lock());
    gridmark::programs::crossword::run(&args, &mut stdin, &mut stdout, &mut io::stderr()).into()
}
