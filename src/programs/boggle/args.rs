//! The command line. The sheet wants every mistake in it answered in one line.

use std::ffi::OsString;
use std::num::NonZeroUsize;

use super::board::{Board, InvalidBoard};

const USAGE: &str = "usage: boggle [-c] [-t] nRows nCols board";
const NAIVE: &str = "--naive";

pub const HELP: &str = "\
Lists the words on standard input that a Boggle board spells, and in how many ways.

Usage: boggle [-c] [-t] nRows nCols board
       boggle --naive [-c] [-t] nRows nCols board
       boggle --roll [SEED]

Arguments:
  nRows nCols    The size of the board
  board          Its squares, row by row: letters, and _ for a blank that matches any letter

Options:
  -c             List the words that the board does not spell
  -t             Use each square at most once in a word
  --naive        Use the plain solver, which walks every path
  --roll [SEED]  Print a random 4x4 board from the game's sixteen cubes
  -h, --help     Print this help
  -V, --version  Print the version

Example:
  printf 'pepper\\npeeper\\n' | boggle 3 3 EPIPROUST
";

/// What a command line asks for.
#[derive(Debug)]
pub enum Command {
    Solve(Box<Query>),
    /// The same, with the plain solver.
    SolveNaively(Box<Query>),
    Roll {
        seed: Option<u64>,
    },
    Help,
    Version,
}

/// A board and the rules to search it by.
#[derive(Clone, Debug)]
pub struct Query {
    pub board: Board,
    /// `-c`: list the words that are not found.
    pub complement: bool,
    /// Whether a path may come back to a square. `-t` turns this off.
    pub reuse: bool,
}

/// Arguments are quoted with `{:?}`, which keeps a newline in one from breaking the line.
#[derive(Debug, thiserror::Error)]
pub enum UsageError {
    #[error("unknown flag {0:?}; {USAGE}")]
    Flag(String),
    #[error("expected 3 arguments after the flags, found {0}; {USAGE}")]
    Arguments(usize),
    #[error("{name} must be a positive whole number, not {text:?}")]
    Size { name: &'static str, text: String },
    #[error(transparent)]
    Board(#[from] InvalidBoard),
    #[error("--roll takes at most one seed, a whole number below 2^64, not {0:?}")]
    Seed(String),
}

impl Command {
    pub fn parse(args: &[OsString]) -> Result<Self, UsageError> {
        let args: Vec<_> = args.iter().map(|arg| arg.to_string_lossy()).collect();
        let args: Vec<&str> = args.iter().map(AsRef::as_ref).collect();
        match args[..] {
            ["-h" | "--help", ..] => Ok(Self::Help),
            ["-V" | "--version", ..] => Ok(Self::Version),
            ["--roll"] => Ok(Self::Roll { seed: None }),
            ["--roll", ref rest @ ..] => {
                let text = rest.join(" ");
                let seed = text.parse().map_err(|_| UsageError::Seed(text))?;
                Ok(Self::Roll { seed: Some(seed) })
            }
            _ => {
                // `--naive` is ours and not the sheet's, so a `Query` knows nothing of it.
                let (flags, operands) = split_flags(&args);
                let others = flags.iter().filter(|&&flag| flag != NAIVE);
                let query = Box::new(Query::parse(&others.chain(operands).collect::<Vec<_>>())?);
                if flags.contains(&NAIVE) {
                    Ok(Self::SolveNaively(query))
                } else {
                    Ok(Self::Solve(query))
                }
            }
        }
    }
}

impl Query {
    /// Reads `[-c] [-t] nRows nCols board`.
    pub fn parse(args: &[impl AsRef<str>]) -> Result<Self, UsageError> {
        let args: Vec<&str> = args.iter().map(AsRef::as_ref).collect();
        let (flags, operands) = split_flags(&args);
        let (mut complement, mut reuse) = (false, true);
        for flag in flags {
            for letter in flag.chars().skip(1) {
                match letter {
                    'c' => complement = true,
                    't' => reuse = false,
                    _ => return Err(UsageError::Flag(flag.to_string())),
                }
            }
        }
        let [rows, columns, squares] = operands else {
            return Err(UsageError::Arguments(operands.len()));
        };
        let board = Board::new(size("nRows", rows)?, size("nCols", columns)?, squares)?;
        Ok(Self {
            board,
            complement,
            reuse,
        })
    }
}

/// Flags count only before the first operand.
fn split_flags<'a>(args: &'a [&'a str]) -> (&'a [&'a str], &'a [&'a str]) {
    args.split_at(args.iter().take_while(|arg| is_flag(arg)).count())
}

/// A negative number is a bad size rather than a bad flag.
fn is_flag(arg: &str) -> bool {
    matches!(arg.as_bytes(), [b'-', second, ..] if !second.is_ascii_digit())
}

fn size(name: &'static str, text: &str) -> Result<NonZeroUsize, UsageError> {
    text.parse().map_err(|_| UsageError::Size {
        name,
        text: text.to_owned(),
    })
}
