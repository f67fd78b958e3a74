//! A board: the rules that any playable set of words obeys. The builder adds stricter ones.

use std::collections::BTreeMap;
use std::fmt;

use thiserror::Error;

use super::square::{Direction, Size, Square};
use super::text::counted;
use super::word::Word;

/// Words that lie inside a size, and share a square only by crossing on the same letter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    size: Size,
    words: Vec<Word>,
    /// Every letter of `words`, by its square.
    letters: BTreeMap<Square, char>,
}

/// Why a word cannot be on a board.
#[derive(Debug, Error, PartialEq, Eq)]
pub enum Misfit {
    #[error("{start} is outside the board, which runs from Aa to {}", .size.last_square())]
    Outside { start: Square, size: Size },
    #[error("{} does not fit: from {} there is room for {}", .word.text(), .word.start(), counted(*.room, "letter"))]
    PastTheEdge { word: Word, room: usize },
    #[error("{} needs {wanted} on {square}, where {other} has {found}", .word.text())]
    Conflict {
        word: Word,
        square: Square,
        wanted: char,
        other: Word,
        found: char,
    },
    #[error("{} overlaps {other} along the same line, on {square}", .word.text())]
    Overlap {
        word: Word,
        square: Square,
        other: Word,
    },
}

/// Two neighbouring letters that no word joins, so that they read as a run which is no word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contact(pub Square, pub Square);

impl fmt::Display for Contact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} touches {}", self.0, self.1)
    }
}

impl Board {
    pub fn new(size: Size) -> Self {
        Self {
            size,
            words: Vec::new(),
            letters: BTreeMap::new(),
        }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// The words, in the order of their placing.
    pub fn words(&self) -> &[Word] {
        &self.words
    }

    pub fn letter(&self, square: Square) -> Option<char> {
        self.letters.get(&square).copied()
    }

    /// One letter for each square that has one, in reading order.
    pub fn tiles(&self) -> impl ExactSizeIterator<Item = char> {
        self.letters.values().copied()
    }

    pub fn words_through(&self, square: Square) -> impl Iterator<Item = &Word> {
        self.words.iter().filter(move |word| word.contains(square))
    }

    pub fn add(&mut self, word: Word) -> Result<(), Misfit> {
        self.check_fit(&word)?;
        self.check_shared_squares(&word)?;
        self.insert(self.words.len(), word);
        Ok(())
    }

    /// Puts a word that is known to belong at `index` in the list.
    pub(super) fn insert(&mut self, index: usize, word: Word) {
        self.letters.extend(word.letters());
        self.words.insert(index, word);
    }

    pub(super) fn remove(&mut self, index: usize) {
        self.words.remove(index);
        self.letters = self.words.iter().flat_map(Word::letters).collect();
    }

    pub(super) fn check_fit(&self, word: &Word) -> Result<(), Misfit> {
        let size = self.size;
        match word.squares().position(|square| !size.contains(square)) {
            None => Ok(()),
            Some(0) => Err(Misfit::Outside {
                start: word.start(),
                size,
            }),
            Some(room) => Err(Misfit::PastTheEdge {
                word: word.clone(),
                room,
            }),
        }
    }

    pub(super) fn check_shared_squares(&self, word: &Word) -> Result<(), Misfit> {
        for (square, wanted) in word.letters() {
            let Some(found) = self.letter(square) else {
                continue;
            };
            for other in self.words_through(square) {
                if found != wanted {
                    return Err(Misfit::Conflict {
                        word: word.clone(),
                        square,
                        wanted,
                        other: other.clone(),
                        found,
                    });
                }
                if other.direction() == word.direction() {
                    return Err(Misfit::Overlap {
                        word: word.clone(),
                        square,
                        other: other.clone(),
                    });
                }
            }
        }
        Ok(())
    }

    /// Every stray contact. With none, each run of letters on the board is one of its words.
    pub fn contacts(&self) -> Vec<Contact> {
        let mut contacts = Vec::new();
        for &square in self.letters.keys() {
            for direction in Direction::BOTH {
                let next = square.ahead(direction, 1);
                if self.letters.contains_key(&next)
                    && !self.words_through(square).any(|word| word.contains(next))
                {
                    contacts.push(Contact(square, next));
                }
            }
        }
        contacts
    }
}
