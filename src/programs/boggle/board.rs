//! The board: its tiles, and which squares touch. Squares are numbered row by row from 0.

use std::num::NonZeroUsize;

use super::trie::bits;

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
    around: Vec<Around>,
    /// For each letter, the letters that a path can spell straight after it.
    followers: [u32; Tile::KINDS],
    /// The letters that some square can stand for.
    letters: u32,
    /// How many squares show each tile.
    supply: [u32; Tile::KINDS],
}

/// The squares that touch one square, and the letters that each matches. At an edge of the board,
/// the spare places match no letter.
#[derive(Clone, Debug, Default)]
struct Around {
    squares: [usize; 8],
    letters: [u32; 8],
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
        let mut around = vec![Around::default(); tiles.len()];
        let mut supply = [0; Tile::KINDS];
        let mut followers = [0; Tile::KINDS];
        for (square, tile) in tiles.iter().enumerate() {
            supply[tile.index()] += 1;
            for (at, next) in squares_around(square, rows, columns).enumerate() {
                around[square].squares[at] = next;
                around[square].letters[at] = tiles[next].letters();
                followers[tile.index()] |= tiles[next].letters();
            }
        }
        let after_blank = followers[Tile::BLANK.index()];
        followers.iter_mut().for_each(|next| *next |= after_blank);

        Ok(Self {
            columns,
            letters: tiles.iter().fold(0, |all, tile| all | tile.letters()),
            tiles,
            around,
            followers,
            supply,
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
    pub fn neighbours(&self, square: usize) -> impl Iterator<Item = usize> {
        self.moves(square, Tile::BLANK.letters())
    }

    /// The squares that touch `square` and match one of `letters`.
    pub(super) fn moves(&self, square: usize, letters: u32) -> impl Iterator<Item = usize> {
        // Testing all eight into one mask avoids a hard-to-predict branch for each.
        let around = &self.around[square];
        let wanted = |at: usize| u32::from(around.letters[at] & letters != 0) << at;
        bits((0..8).map(wanted).sum()).map(|at| around.squares[at])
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

    /// A second quick test, for `-t`: the blanks must make up for the letters that the board lacks.
    pub(super) fn has_squares_for(&self, line: &[u8]) -> bool {
        let mut left = self.supply;
        let mut lacking = 0;
        for tile in line.iter().filter_map(|&byte| Tile::letter(byte)) {
            let left = &mut left[tile.index()];
            lacking += u32::from(*left == 0);
            *left = left.saturating_sub(1);
        }
        lacking <= self.supply[Tile::BLANK.index()]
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

fn squares_around(square: usize, rows: usize, columns: usize) -> impl Iterator<Item = usize> {
    let near = |at: usize, size: usize| at.saturating_sub(1)..size.min(at + 2);
    near(square / columns, rows)
        .flat_map(move |row| {
            near(square % columns, columns).map(move |column| row * columns + column)
        })
        .filter(move |&other| other != square)
}

/// No output shows whether the quick tests drop anything, so that is checked here.
#[cfg(test)]
mod tests {
    use super::*;
    use crate::programs::boggle::Query;

    #[test]
    fn only_the_52_letters_are_letter_tiles() {
        for byte in 0..=u8::MAX {
            assert_eq!(Tile::letter(byte).is_some(), byte.is_ascii_alphabetic());
        }
    }

    #[test]
    fn an_edge_square_has_five_neighbours() {
        let board = Query::parse(&["2", "3", "ab_def"]).unwrap().board;
        assert!(board.neighbours(1).eq([0, 2, 3, 4, 5]));
    }

    #[test]
    fn letters_that_never_lie_side_by_side_are_dropped() {
        let board = Query::parse(&["1", "4", "abcd"]).unwrap().board;
        assert!(board.might_spell(b"aBcdc"));
        for line in ["z", "ac", "abb", "dca", "a-"] {
            assert!(!board.might_spell(line.as_bytes()), "{line}");
        }
    }

    #[test]
    fn words_that_lack_more_letters_than_there_are_blanks_are_dropped() {
        let board = Query::parse(&["2", "2", "aab_"]).unwrap().board;
        assert!(board.has_squares_for(b"baaz"));
        assert!(!board.has_squares_for(b"aaaa"));
        assert!(!board.has_squares_for(b"yz"));
    }
}
