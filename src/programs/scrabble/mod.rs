//! Scrabble Junior: a builder that makes board files, and the game that is played on them.
//!
//! The rules live in [`Board`], [`builder::Editor`] and [`game::Game`], which do no I/O. Each
//! program's dialogue reaches the world through a [`Console`] and [`Files`].

mod board;
pub mod board_file;
pub mod builder;
mod console;
mod files;
pub mod game;
mod square;
mod text;
mod view;
mod word;

use std::ffi::OsString;
use std::io::{BufRead, Write};

pub use board::{Board, Contact, Misfit};
pub use console::{Console, run_on_stdio};
pub use files::{Disk, Files, Memory};
pub use square::{Direction, Size, Square};
pub use word::Word;

/// `board-builder` in plain text, on the files of the working folder.
pub fn run_builder(
    args: &[OsString],
    stdin: &mut dyn BufRead,
    stdout: &mut dyn Write,
    stderr: &mut dyn Write,
) -> u8 {
    builder::run(args, &mut Console::plain(stdin, stdout, stderr), &mut Disk)
}

/// `scrabble-junior` in plain text, on the files of the working folder.
pub fn run_game(
    args: &[OsString],
    stdin: &mut dyn BufRead,
    stdout: &mut dyn Write,
    stderr: &mut dyn Write,
) -> u8 {
    game::run(args, &mut Console::plain(stdin, stdout, stderr), &mut Disk)
}
