//! The reference programs. They are portable and import nothing from the harness.

pub mod boggle;
pub mod crossword;
pub mod scrabble;

use std::ffi::OsString;
use std::io::{BufRead, Write};

/// A whole program: arguments (without its own name), stdin, stdout and stderr to exit status.
pub type Main = fn(&[OsString], &mut dyn BufRead, &mut dyn Write, &mut dyn Write) -> u8;
