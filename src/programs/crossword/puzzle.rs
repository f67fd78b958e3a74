//! A valid puzzle, and the three answers that it can have.

use std::fmt;

use num_bigint::BigUint;

/// The most rows, and the most columns, inside the border.
pub const MAX_SIDE: usize = 16;
/// The most words, and so the most runs. A set of either fits a `u64`.
pub const MAX_WORDS: usize = 60;

pub(super) const OPEN: u8 = b' ';
pub(super) const STAR: u8 = b'*';

/// The cells of one word, in reading order, as indices into [`Grid::cells`].
pub(super) type Run = Vec<usize>;

/// A rectangle of stars, open cells and letters, stored row by row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Grid {
    pub width: usize,
    pub cells: Vec<u8>,
}

impl Grid {
    /// Every run across, then every run down. A single cell is a run, so each open cell is in two.
    pub fn runs(&self) -> Vec<Run> {
        let (width, size) = (self.width, self.cells.len());
        let rows = (0..size)
            .step_by(width)
            .map(|first| (first..first + width).step_by(1));
        let columns = (0..width).map(|first| (first..size).step_by(width));
        let mut runs = Vec::new();
        for line in rows.chain(columns) {
            let line: Vec<usize> = line.collect();
            let pieces = line.split(|&cell| self.cells[cell] == STAR);
            runs.extend(pieces.filter(|run| !run.is_empty()).map(<[usize]>::to_vec));
        }
        runs
    }
}

/// A puzzle whose words match its runs in number and length. Only parsing makes one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Puzzle {
    pub(super) grid: Grid,
    pub(super) runs: Vec<Run>,
    /// The different words in order, each with its number of copies.
    pub(super) words: Vec<(Vec<u8>, u8)>,
}

/// A grid with a letter in every open cell. It displays with its border.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Filling(pub(super) Grid);

impl Filling {
    /// The rows of letters and stars, without the border.
    pub fn rows(&self) -> impl Iterator<Item = &[u8]> {
        self.0.cells.chunks(self.0.width)
    }
}

impl fmt::Display for Filling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dashes = "-".repeat(self.0.width);
        writeln!(f, "+{dashes}+")?;
        for row in self.rows() {
            writeln!(f, "|{}|", row.escape_ascii())?;
        }
        writeln!(f, "+{dashes}+")
    }
}

/// How many ways a puzzle can be filled. It displays as the program prints it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    None,
    One(Filling),
    /// Two or more fillings, each differing from every other in some cell.
    Many(BigUint),
}

impl Answer {
    /// The number of fillings.
    pub fn count(&self) -> BigUint {
        match self {
            Self::None => 0u8.into(),
            Self::One(_) => 1u8.into(),
            Self::Many(count) => count.clone(),
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => writeln!(f, "No solution."),
            Self::One(filling) => write!(f, "There is one solution of the crossword:\n{filling}"),
            Self::Many(count) => writeln!(f, "Unique solutions: {count}"),
        }
    }
}
