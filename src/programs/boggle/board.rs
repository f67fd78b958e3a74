//! The board: its tiles, and which squares touch. Squares are numbered row by row from 0.

use std::num::NonZeroUsize;

/// What a square shows: a letter (0 is `a`), or the blank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile(u8);

impl Tile {
    pub const BLANK: Self = Self(26);
    /// How many different tiles there are.
    pub(super) const KINDS: usize = 27;

    /// The tile that shows an ASCII letter of either case.
    pub fn letter(byte: u8) -> Option<Self> {
        let index = byte.to_ascii_lowercase().wrapping_sub(b'a');
        (index < 26).then_some(Self(index))
    }

    /// Whether this tile can stand for `letter`.
    pub fn matches(self, letter: u8) -> bool {
        self == Self::BLANK || Some(self) == Self::letter(letter)
    }

    /// The letters that this tile can stand for, with bit 0 for `a`.
    pub(super) fn letters(self) -> u32 {
        match self {
            Self::BLANK => (1 << 26) - 1,
            Self(letter) => 1 << letter,
        }
    }

    pub(super) fn index(self) -> usize {
        self.0.into()
    }
}

/// A rectangle of tiles with at least one square.
#[derive(Clone, Debug)]
pub struct Board {
    columns: usize,
    tiles: Vec<Tile>,
    neighbours: Vec<Vec<usize>>,
    /// For each letter, the letters that a path can spell straight after it.
    followers: Vec<u32>,
    /// The letters that some square can stand for.
    letters: u32,
}

#[derive(Debug, thiserror::Error)]
pub enum InvalidBoard {
    #[error("character {position} of the board is {found:?}, which is neither a letter nor _")]
    Character { position: usize, found: char },
    #[error("the board has {found} characters, which is not {rows} x {columns}")]
    Mismatch {
        rows: usize,
        columns: usize,
        found: usize,
    },
}

impl Board {
    pub fn new(
        rows: NonZeroUsize,
        columns: NonZeroUsize,
        squares: &str,
    ) -> Result<Self, InvalidBoard> {
        let (rows, columns) = (rows.get(), columns.get());
        let tiles = parse_tiles(squares)?;
        if rows.checked_mul(columns) != Some(tiles.len()) {
            return Err(InvalidBoard::Mismatch {
                rows,
                columns,
                found: tiles.len(),
            });
        }
        let neighbours: Vec<_> = (0..tiles.len())
            .map(|square| squares_around(square, rows, columns))
            .collect();

        let mut followers = vec![0; Tile::KINDS];
        for (tile, around) in tiles.iter().zip(&neighbours) {
            for &next in around {
                followers[tile.index()] |= tiles[next].letters();
            }
        }
        let after_blank = followers[Tile::BLANK.index()];
        followers.iter_mut().for_each(|next| *next |= after_blank);

        Ok(Self {
            columns,
            letters: tiles.iter().fold(0, |all, tile| all | tile.letters()),
            tiles,
            neighbours,
            followers,
        })
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The tile on each square.
    pub fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    /// The squares that touch `square` at a side or a corner.
    pub fn neighbours(&self, square: usize) -> &[usize] {
        &self.neighbours[square]
    }

    /// A quick test that every Boggle word passes and most other lines fail: each pair of
    /// letters in a row must lie side by side somewhere on the board.
    pub(super) fn might_spell(&self, line: &[u8]) -> bool {
        let mut allowed = self.letters;
        line.iter().all(|&byte| match Tile::letter(byte) {
            Some(Tile(letter)) if allowed >> letter & 1 == 1 => {
                allowed = self.followers[usize::from(letter)];
                true
            }
            _ => false,
        })
    }
}

fn parse_tiles(squares: &str) -> Result<Vec<Tile>, InvalidBoard> {
    let tile = |(found, position): (char, usize)| match found {
        '_' => Ok(Tile::BLANK),
        _ => u8::try_from(found)
            .ok()
            .and_then(Tile::letter)
            .ok_or(InvalidBoard::Character { position, found }),
    };
    squares.chars().zip(1..).map(tile).collect()
}

fn squares_around(square: usize, rows: usize, columns: usize) -> Vec<usize> {
    let near = |at: usize, size: usize| at.saturating_sub(1)..size.min(at + 2);
    near(square / columns, rows)
        .flat_map(|row| near(square % columns, columns).map(move |column| row * columns + column))
        .filter(|&other| other != square)
        .collect()
}
