//! A board under construction, with the history that `undo` needs.

use super::dictionary::Dictionary;
use super::placing::{self, Refusal};
use crate::programs::scrabble::{Board, Direction, Square, Word};

pub struct Editor {
    board: Board,
    history: Vec<Change>,
}

/// A word that came or went, and its place in the board's list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Placed(usize, Word),
    Removed(usize, Word),
}

impl Editor {
    pub fn new(board: Board) -> Self {
        Self {
            board,
            history: Vec::new(),
        }
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    pub fn place(&mut self, word: Word, dictionary: &Dictionary) -> Result<Change, Refusal> {
        placing::check(&self.board, &word, dictionary)?;
        Ok(self.record(Change::Placed(self.board.words().len(), word)))
    }

    /// Takes off the word that starts there, if there is one.
    pub fn remove(&mut self, start: Square, direction: Direction) -> Option<Change> {
        let (index, word) = (self.board.words().iter().enumerate())
            .find(|(_, word)| word.start() == start && word.direction() == direction)?;
        Some(self.record(Change::Removed(index, word.clone())))
    }

    /// Makes the opposite of the last change, if there was one.
    pub fn undo(&mut self) -> Option<Change> {
        let opposite = match self.history.pop()? {
            Change::Placed(index, word) => Change::Removed(index, word),
            Change::Removed(index, word) => Change::Placed(index, word),
        };
        self.apply(&opposite);
        Some(opposite)
    }

    fn record(&mut self, change: Change) -> Change {
        self.apply(&change);
        self.history.push(change.clone());
        change
    }

    fn apply(&mut self, change: &Change) {
        match change {
            Change::Placed(index, word) => self.board.insert(*index, word.clone()),
            Change::Removed(index, _) => self.board.remove(*index),
        }
    }
}
