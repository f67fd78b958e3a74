//! Reads a board as a player would, without looking at its list of words.

use std::collections::BTreeSet;

use gridmark::programs::scrabble::{Board, Direction, Square};

/// Every unbroken run of two letters or more, as an instruction such as `Ca H MUSIC`.
pub fn of(board: &Board) -> BTreeSet<String> {
    let mut runs = BTreeSet::new();
    for row in 0..board.size().rows() {
        for column in 0..board.size().columns() {
            let start = Square { row, column };
            for direction in Direction::BOTH {
                let letter_before = start
                    .behind(direction)
                    .and_then(|square| board.letter(square));
                let run: String = (0..)
                    .map_while(|steps| board.letter(start.ahead(direction, steps)))
                    .collect();
                if letter_before.is_none() && run.len() >= 2 {
                    runs.insert(format!("{start} {direction} {run}"));
                }
            }
        }
    }
    runs
}
