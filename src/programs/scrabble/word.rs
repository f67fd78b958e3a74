//! A word in its place, written `Ca H MUSIC` both in a board file and at the builder's prompt.

use std::fmt;
use std::str::FromStr;

use thiserror::Error;

use super::square::{Direction, DirectionError, Size, Square, SquareError};
use super::text::quoted;

/// From 1 to [`Size::LARGEST`] capital letters, running one way from a square.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    start: Square,
    direction: Direction,
    text: String,
}

#[derive(Debug, Error, PartialEq, Eq)]
pub enum WordError {
    #[error("{} is not a square, a direction and a word, such as Ca H MUSIC", quoted(.0))]
    Malformed(String),
    #[error(transparent)]
    Square(#[from] SquareError),
    #[error(transparent)]
    Direction(#[from] DirectionError),
    #[error("{} is not a word: use only the letters A to Z", quoted(.0))]
    NotLetters(String),
    #[error("{} does not fit on any board: the longest word has {} letters", quoted(.0), Size::LARGEST)]
    TooLong(String),
}

impl Word {
    pub fn start(&self) -> Square {
        self.start
    }

    pub fn direction(&self) -> Direction {
        self.direction
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its squares, from the first letter to the last.
    pub fn squares(&self) -> impl Iterator<Item = Square> + use<> {
        let (start, direction) = (self.start, self.direction);
        (0..self.length()).map(move |steps| start.ahead(direction, steps))
    }

    pub fn letters(&self) -> impl Iterator<Item = (Square, char)> {
        self.squares().zip(self.text.chars())
    }

    pub fn contains(&self, square: Square) -> bool {
        self.squares().any(|own| own == square)
    }

    /// The square just before the first letter.
    pub fn before(&self) -> Option<Square> {
        self.start.behind(self.direction)
    }

    /// The square just after the last letter, which may be beyond the board.
    pub fn after(&self) -> Square {
        self.start.ahead(self.direction, self.length())
    }

    fn length(&self) -> u8 {
        self.text.len() as u8
    }
}

impl FromStr for Word {
    type Err = WordError;

    fn from_str(line: &str) -> Result<Self, WordError> {
        let parts: Vec<&str> = line.split_whitespace().collect();
        let [start, direction, text] = parts[..] else {
            return Err(WordError::Malformed(line.to_owned()));
        };
        let (start, direction) = (start.parse()?, direction.parse()?);
        if !text.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return Err(WordError::NotLetters(text.to_owned()));
        }
        if text.len() > usize::from(Size::LARGEST) {
            return Err(WordError::TooLong(text.to_owned()));
        }
        Ok(Self {
            start,
            direction,
            text: text.to_ascii_uppercase(),
        })
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.start, self.direction, self.text)
    }
}
