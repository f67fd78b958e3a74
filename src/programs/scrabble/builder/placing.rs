//! The builder's rules: which words may join a board, and which boards may be saved.

use thiserror::Error;

use super::dictionary::Dictionary;
use crate::programs::scrabble::game::{FEWEST_PLAYERS, HAND_SIZE};
use crate::programs::scrabble::text::{counted, joined};
use crate::programs::scrabble::{Board, Contact, Misfit, Square, Word};

/// Enough for the smallest game.
pub const FEWEST_TILES: usize = FEWEST_PLAYERS * HAND_SIZE;

/// Why a word may not be placed.
#[derive(Debug, Error, PartialEq, Eq)]
pub enum Refusal {
    #[error("{} is too short: a word has at least two letters", .0.text())]
    OneLetter(Word),
    #[error("{0} is already on the board")]
    Repeated(Word),
    #[error(transparent)]
    Misfit(#[from] Misfit),
    #[error("{} lies side by side with {other}, from {from} to {to}", .word.text())]
    SideBySide {
        word: Word,
        other: Word,
        from: Square,
        to: Square,
    },
    #[error("{square}, just {side} {}, must be empty but holds {letter}", .word.text())]
    EndIsTaken {
        word: Word,
        side: &'static str,
        square: Square,
        letter: char,
    },
    #[error("{} fills {square}, which must stay empty at the end of {other}", .word.text())]
    FillsAnEnd {
        word: Word,
        square: Square,
        other: Word,
    },
    #[error("{} is not in the dictionary ({dictionary})", .word.text())]
    Unknown { word: Word, dictionary: String },
}

/// The sheet's checks, in the sheet's order.
pub fn check(board: &Board, word: &Word, dictionary: &Dictionary) -> Result<(), Refusal> {
    if word.text().len() < 2 {
        return Err(Refusal::OneLetter(word.clone()));
    }
    if board.words().contains(word) {
        return Err(Refusal::Repeated(word.clone()));
    }
    board.check_fit(word)?;
    check_neighbours(board, word)?;
    board.check_shared_squares(word)?;
    check_own_ends(board, word)?;
    check_others_ends(board, word)?;
    if !dictionary.contains(word.text()) {
        return Err(Refusal::Unknown {
            word: word.clone(),
            dictionary: dictionary.name(),
        });
    }
    Ok(())
}

/// Parallel words may touch at one letter, since a crossing word can make sense of that.
fn check_neighbours(board: &Board, word: &Word) -> Result<(), Refusal> {
    let sideways = word.direction().crosswise();
    let words = board.words().iter();
    for other in words.filter(|other| other.direction() == word.direction()) {
        let mut touching = word.squares().filter(|square| {
            other.contains(square.ahead(sideways, 1))
                || square
                    .behind(sideways)
                    .is_some_and(|beside| other.contains(beside))
        });
        if let (Some(from), Some(to)) = (touching.next(), touching.last()) {
            return Err(Refusal::SideBySide {
                word: word.clone(),
                other: other.clone(),
                from,
                to,
            });
        }
    }
    Ok(())
}

fn check_own_ends(board: &Board, word: &Word) -> Result<(), Refusal> {
    for (side, square) in [("before", word.before()), ("after", Some(word.after()))] {
        if let Some(square) = square
            && let Some(letter) = board.letter(square)
        {
            return Err(Refusal::EndIsTaken {
                word: word.clone(),
                side,
                square,
                letter,
            });
        }
    }
    Ok(())
}

fn check_others_ends(board: &Board, word: &Word) -> Result<(), Refusal> {
    for other in board.words() {
        let mut ends = other.before().into_iter().chain([other.after()]);
        if let Some(square) = ends.find(|&end| word.contains(end)) {
            return Err(Refusal::FillsAnEnd {
                word: word.clone(),
                square,
                other: other.clone(),
            });
        }
    }
    Ok(())
}

/// Why a board cannot be saved yet.
#[derive(Debug, Error, PartialEq, Eq)]
pub enum Unfinished {
    #[error("it has {}, and a game needs {FEWEST_TILES}", counted(*.0, "tile"))]
    TooFewTiles(usize),
    #[error("{}, with no word through both", joined(.0, " and "))]
    Contacts(Vec<Contact>),
}

/// Everything that keeps a board from being saved.
pub fn unfinished(board: &Board) -> Vec<Unfinished> {
    let mut reasons = Vec::new();
    let (tiles, contacts) = (board.tiles().len(), board.contacts());
    if tiles < FEWEST_TILES {
        reasons.push(Unfinished::TooFewTiles(tiles));
    }
    if !contacts.is_empty() {
        reasons.push(Unfinished::Contacts(contacts));
    }
    reasons
}

/// Each rule that a board made elsewhere breaks, found by placing its words again.
pub fn broken_rules(board: &Board, dictionary: &Dictionary) -> Vec<String> {
    let mut broken = Vec::new();
    let mut earlier = Board::new(board.size());
    for (index, word) in board.words().iter().enumerate() {
        if let Err(refusal) = check(&earlier, word, dictionary) {
            broken.push(format!("{word}: {refusal}"));
        }
        earlier.insert(index, word.clone());
    }
    let reasons = unfinished(board).into_iter();
    broken.extend(reasons.map(|reason| format!("The board is unfinished: {reason}")));
    broken
}
