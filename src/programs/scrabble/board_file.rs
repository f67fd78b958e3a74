//! Reads and writes board files: a size, a word on each line, and perhaps a picture.

use std::io;
use std::path::{Path, PathBuf};

use thiserror::Error;

use super::board::{Board, Misfit};
use super::files::{Files, with_suffix};
use super::square::{Direction, Size, SizeError, Square};
use super::text::{decode, joined, shown};
use super::view;
use super::word::{Word, WordError};

/// Far above the few kilobytes of the fullest board.
const LARGEST_FILE_MIB: u64 = 1;

#[derive(Debug, Error, PartialEq, Eq)]
#[error("line {line}: {fault}")]
pub struct InvalidBoard {
    pub line: usize,
    pub fault: Fault,
}

#[derive(Debug, Error, PartialEq, Eq)]
pub enum Fault {
    #[error("the file is empty: it should start with a size, such as 15 x 15")]
    Empty,
    #[error(transparent)]
    Size(#[from] SizeError),
    #[error(transparent)]
    Word(#[from] WordError),
    #[error(transparent)]
    Misfit(#[from] Misfit),
    #[error("a word comes after the picture, which starts on line {0}: move it above")]
    WordAfterPicture(usize),
}

#[derive(Debug, Error)]
pub(super) enum LoadError {
    #[error("cannot read {}: {}", shown(.0), .1)]
    Unreadable(PathBuf, io::Error),
    #[error("there is no file named {}", shown(.0))]
    Missing(PathBuf),
    #[error("{}, {}", shown(.0), .1)]
    Invalid(PathBuf, InvalidBoard),
}

/// The file that a user means by `name`, whose `.txt` is optional.
pub(super) fn locate(files: &dyn Files, name: &Path) -> PathBuf {
    let longer = with_suffix(name, ".txt");
    // The name as typed wins, unless it has no extension: then it may well be a program.
    let as_typed = name.extension().is_some() && files.is_file(name);
    if !as_typed && files.is_file(&longer) {
        longer
    } else {
        name.to_owned()
    }
}

pub(super) fn load(files: &dyn Files, path: &Path) -> Result<Board, LoadError> {
    let bytes = files
        .read(path, LARGEST_FILE_MIB)
        .map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => LoadError::Missing(path.to_owned()),
            _ => LoadError::Unreadable(path.to_owned(), error),
        })?;
    parse(&bytes).map_err(|invalid| LoadError::Invalid(path.to_owned(), invalid))
}

pub fn parse(bytes: &[u8]) -> Result<Board, InvalidBoard> {
    let text = decode(bytes);
    let all: Vec<&str> = text.lines().map(str::trim).collect();
    let mut lines = (1..)
        .zip(all.iter().copied())
        .filter(|(_, text)| !text.is_empty());
    let at = |line, fault| InvalidBoard { line, fault };

    let (line, size) = lines.next().ok_or(at(1, Fault::Empty))?;
    let size = Size::parse(size, 1).map_err(|error| at(line, error.into()))?;
    let mut board = Board::new(size);
    let mut picture = None;
    for (line, text) in lines {
        let is_set_apart =
            || all[line - 2].is_empty() && all[line..].iter().any(|it| !it.is_empty());
        match picture {
            None if starts_picture(text, size) => picture = Some(line),
            None if is_title(text, size) && is_set_apart() => picture = Some(line),
            None => add_word(&mut board, text).map_err(|fault| at(line, fault))?,
            Some(start) if starts_like_word(text) => {
                return Err(at(line, Fault::WordAfterPicture(start)));
            }
            Some(_) => {}
        }
    }
    Ok(board)
}

fn add_word(board: &mut Board, line: &str) -> Result<(), Fault> {
    let word: Word = line.parse()?;
    if !board.words().contains(&word) {
        board.add(word)?;
    }
    Ok(())
}

/// A picture is known by what it starts with, never by failing to be a word: that is what a
/// typo does too.
fn starts_picture(line: &str, size: Size) -> bool {
    is_column_heading(line, size) || is_rule(line) || is_caption(line)
}

/// `a b c d e`, perhaps between bars.
fn is_column_heading(line: &str, size: Size) -> bool {
    line.split(|character: char| character.is_whitespace() || character == '|')
        .filter(|name| !name.is_empty())
        .map(str::to_ascii_lowercase)
        .eq((0..size.columns()).map(|column| Square::column_name(column).to_string()))
}

/// `-----` or `##### BOARD #####`, but not a word line behind such marks.
fn is_rule(line: &str) -> bool {
    let rest = line.trim_start_matches(['#', '-', '=', '_', '*', '+', ' ']);
    rest.len() < line.len()
        && (rest.is_empty() || line.ends_with(['#', '-', '=', '*']))
        && !starts_like_word(rest)
}

/// `Current Words: 3` or `Board:`. Its first word is too long to be a square.
fn is_caption(line: &str) -> bool {
    line.split_once(':').is_some_and(|(label, value)| {
        label
            .split_whitespace()
            .next()
            .is_some_and(|first| first.len() > 3)
            && value.trim().bytes().all(|byte| byte.is_ascii_digit())
    })
}

/// `Final board`: a caption with no colon. Nothing in it may suggest a mistyped word line, which
/// would have a direction, or start with a square of this board.
fn is_title(line: &str, size: Size) -> bool {
    let is_square = |text: &str| text.parse().is_ok_and(|square| size.contains(square));
    let is_direction = |text: &str| text.parse::<Direction>().is_ok();
    let parts = line.split(|character: char| !character.is_alphanumeric());
    let parts: Vec<&str> = parts.filter(|part| !part.is_empty()).collect();
    let start = parts.first().and_then(|first| first.split_at_checked(2));
    let starts_with_square = start.is_some_and(|(square, rest)| {
        // `AfVTOY` has lost its blanks, while `Saved` and `SAVED` only happen to start alike.
        let is_run_on = square.ends_with(char::is_lowercase) && rest.starts_with(['H', 'V']);
        is_square(square) && (rest.is_empty() || is_direction(rest) || is_run_on)
    });
    !starts_with_square
        && !parts.iter().any(|part| is_direction(part))
        && parts.iter().any(|part| part.len() > 3)
}

fn starts_like_word(line: &str) -> bool {
    let mut parts = line.split_whitespace();
    parts
        .next()
        .is_some_and(|part| part.parse::<Square>().is_ok())
        && parts
            .next()
            .is_some_and(|part| part.parse::<Direction>().is_ok())
}

/// The size and the words: all that it takes to make the board again.
pub(super) fn instructions(board: &Board) -> String {
    let words = board.words().iter().map(|word| format!("{word}\n"));
    format!("{}\n{}", board.size(), joined(words, ""))
}

/// The whole file.
pub fn write(board: &Board) -> String {
    let picture = view::plain(board, |_| view::Mark::None).join("\n");
    format!("{}\n{picture}\n", instructions(board))
}
