//! The geometry of a board: its size, its squares and the two directions.

use std::fmt;
use std::str::FromStr;

use thiserror::Error;

use super::text::{counted, quoted};

/// How many rows and columns a board has: from 1 to [`Size::LARGEST`] of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    rows: u8,
    columns: u8,
}

#[derive(Debug, Error, PartialEq, Eq)]
pub enum SizeError {
    #[error("{} is not a size: give rows x columns, such as 15 x 15", quoted(.0))]
    Malformed(String),
    #[error("a board has at most {0} rows and {0} columns", Size::LARGEST)]
    TooLarge,
    #[error("a board has at least {} and {}", counted((*.0).into(), "row"), counted((*.0).into(), "column"))]
    TooSmall(u8),
}

impl Size {
    pub const LARGEST: u8 = 20;

    /// Reads `15 x 17`, `15X17` or `15 17`, with neither side under `smallest`.
    pub fn parse(text: &str, smallest: u8) -> Result<Self, SizeError> {
        let malformed = || SizeError::Malformed(text.to_owned());
        let (rows, columns) = text
            .split_once(['x', 'X', '×'])
            .or_else(|| text.split_once(char::is_whitespace))
            .ok_or_else(malformed)?;
        let side = |digits: &str| {
            if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
                return Err(malformed());
            }
            match digits.parse::<u8>() {
                Ok(side) if side < smallest.max(1) => Err(SizeError::TooSmall(smallest)),
                Ok(side) if side <= Self::LARGEST => Ok(side),
                _ => Err(SizeError::TooLarge),
            }
        };
        Ok(Self {
            rows: side(rows.trim())?,
            columns: side(columns.trim())?,
        })
    }

    pub fn rows(self) -> u8 {
        self.rows
    }

    pub fn columns(self) -> u8 {
        self.columns
    }

    pub fn contains(self, square: Square) -> bool {
        square.row < self.rows && square.column < self.columns
    }

    /// The bottom right corner.
    pub fn last_square(self) -> Square {
        Square {
            row: self.rows - 1,
            column: self.columns - 1,
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} x {}", self.rows, self.columns)
    }
}

/// A place on a board or beyond its edge, counted from 0 and ordered as a page is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Square {
    pub row: u8,
    pub column: u8,
}

#[derive(Debug, Error, PartialEq, Eq)]
#[error("{} is not a square: give the row, then the column, such as Ak", quoted(.0))]
pub struct SquareError(String);

impl Square {
    pub fn row_name(row: u8) -> char {
        char::from(b'A' + row)
    }

    pub fn column_name(column: u8) -> char {
        char::from(b'a' + column)
    }

    pub fn ahead(self, direction: Direction, steps: u8) -> Self {
        let Self { row, column } = self;
        match direction {
            Direction::Horizontal => Self {
                row,
                column: column + steps,
            },
            Direction::Vertical => Self {
                row: row + steps,
                column,
            },
        }
    }

    /// The square to the left or above, unless this one is at that edge.
    pub fn behind(self, direction: Direction) -> Option<Self> {
        let Self { row, column } = self;
        match direction {
            Direction::Horizontal => column.checked_sub(1).map(|column| Self { row, column }),
            Direction::Vertical => row.checked_sub(1).map(|row| Self { row, column }),
        }
    }
}

impl FromStr for Square {
    type Err = SquareError;

    /// Takes `Ak`, `ak` and `AK`. `kA` is refused: it may well mean the column first.
    fn from_str(text: &str) -> Result<Self, SquareError> {
        match *text.as_bytes() {
            [row @ b'A'..=b'Z', column @ (b'a'..=b'z' | b'A'..=b'Z')]
            | [row @ b'a'..=b'z', column @ b'a'..=b'z'] => Ok(Self {
                row: row.to_ascii_uppercase() - b'A',
                column: column.to_ascii_lowercase() - b'a',
            }),
            _ => Err(SquareError(text.to_owned())),
        }
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (row, column) = (Self::row_name(self.row), Self::column_name(self.column));
        write!(f, "{row}{column}")
    }
}

/// The way that a word runs: to the right, or down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Horizontal,
    Vertical,
}

#[derive(Debug, Error, PartialEq, Eq)]
#[error("{} is not a direction: give H for across or V for down", quoted(.0))]
pub struct DirectionError(String);

impl Direction {
    pub const BOTH: [Self; 2] = [Self::Horizontal, Self::Vertical];

    pub fn crosswise(self) -> Self {
        match self {
            Self::Horizontal => Self::Vertical,
            Self::Vertical => Self::Horizontal,
        }
    }
}

impl FromStr for Direction {
    type Err = DirectionError;

    fn from_str(text: &str) -> Result<Self, DirectionError> {
        match text {
            "H" | "h" => Ok(Self::Horizontal),
            "V" | "v" => Ok(Self::Vertical),
            _ => Err(DirectionError(text.to_owned())),
        }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Horizontal => "H",
            Self::Vertical => "V",
        })
    }
}
