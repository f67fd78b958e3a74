//! The crossword solver: reads a grid and its words, and says in how many ways they fill it.
//!
//! The plain program is `puzzle.rs`, `parse.rs` and `naive.rs`, and `--naive` runs it. The default
//! solver, in `contest/`, gives the same answers within the course's time limit on hard puzzles.

mod contest;
pub mod naive;
mod parse;
mod puzzle;

use std::ffi::OsString;
use std::io::{self, BufRead, Write};

pub use contest::{Method, solve};
pub use parse::{InvalidPuzzle, Problem, parse};
pub use puzzle::{Answer, Filling, MAX_SIDE, MAX_WORDS, Puzzle};

const HELP: &str = "\
Fills a crossword with a list of words, or counts the ways to do so.

Usage: crossword [--naive] < PUZZLE

A puzzle is a bordered grid of spaces and stars, at most 16 by 16, and then one word
of a-z a line for each run of spaces, across and down, at most 60 in all:

  +--+
  |  |
  +--+
  ab
  a
  b

Options:
      --naive    Use the plain backtracker, which visits every solution
  -h, --help     Print help
  -V, --version  Print version

Exit status: 0 for an answer, 1 for an invalid puzzle, 2 for a usage or I/O error.
";

type Solver = fn(&Puzzle) -> Answer;

const ANSWERED: u8 = 0;
const INVALID: u8 = 1;
const TROUBLE: u8 = 2;

/// The whole program; see [`crate::programs::Main`].
pub fn run(
    args: &[OsString],
    stdin: &mut dyn BufRead,
    stdout: &mut dyn Write,
    stderr: &mut dyn Write,
) -> u8 {
    let (solver, args): (Solver, _) = match args {
        [first, rest @ ..] if first == "--naive" => (naive::solve, rest),
        _ => (contest::solve, args),
    };
    let status = match args.first() {
        None => answer(solver, stdin, stdout, stderr),
        Some(arg) if arg == "-h" || arg == "--help" => write!(stdout, "{HELP}").map(|()| ANSWERED),
        Some(arg) if arg == "-V" || arg == "--version" => {
            writeln!(stdout, "crossword {}", env!("CARGO_PKG_VERSION")).map(|()| ANSWERED)
        }
        Some(arg) => {
            let advice = "the puzzle is read from standard input (see --help)";
            writeln!(stderr, "crossword: unexpected argument {arg:?}: {advice}").map(|()| TROUBLE)
        }
    };
    match status.and_then(|status| stdout.flush().map(|()| status)) {
        Ok(status) => status,
        Err(error) => {
            if error.kind() != io::ErrorKind::BrokenPipe {
                // If stderr is gone too, the status is all that is left to report with.
                let _ = writeln!(stderr, "crossword: {error}");
            }
            TROUBLE
        }
    }
}

/// Reads a puzzle and prints its answer.
fn answer(
    solver: Solver,
    stdin: &mut dyn BufRead,
    stdout: &mut dyn Write,
    stderr: &mut dyn Write,
) -> io::Result<u8> {
    writeln!(stdout, "Enter the crossword:")?;
    stdout.flush()?;
    match parse::read(stdin)? {
        Ok(puzzle) => write!(stdout, "{}", solver(&puzzle)).map(|()| ANSWERED),
        Err(reason) => {
            writeln!(stdout, "Invalid input.")?;
            stdout.flush()?;
            let _ = writeln!(stderr, "crossword: {reason}");
            Ok(INVALID)
        }
    }
}
