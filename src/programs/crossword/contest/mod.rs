//! The default solver, which is built for the course's contest. Read `../naive.rs` first.
//!
//! No one method suits every puzzle. Each is here because some puzzle of the ladder, in
//! `golden/crossword/contest/`, needs it: without it that puzzle passes the course's 2 seconds.
//!
//! - `search` fills runs one by one and remembers what is left. It suits a connected grid.
//! - `cover` shares the words out among unconnected parts, once `parts` has tallied them.
//! - `differences` does that for equal parts over few different words, by algebra.
//!
//! `race` lets them take turns. This file splits a puzzle up for it and puts the answer together.

mod bag;
mod board;
mod budget;
mod count;
mod cover;
mod differences;
mod memo;
mod method;
mod parts;
mod race;
mod search;
mod sweep;
mod word_order;

use num_bigint::BigUint;

use self::bag::{Set, members, set_of};
use self::board::{Board, components};
pub use self::method::Method;
use self::race::Race;
use super::puzzle::{Answer, Filling, Puzzle};

/// Every group gets this many turns first, as an easy one with no filling settles the puzzle.
const OPENING_TURNS: usize = 6;

/// Solves a puzzle exactly, in less than 512 MiB.
pub fn solve(puzzle: &Puzzle) -> Answer {
    let board = Board::new(puzzle);
    let Some(groups) = independent_groups(&board) else {
        return Answer::None;
    };
    let mut races: Vec<_> = groups
        .into_iter()
        .map(|runs| Race::new(&board, runs))
        .collect();
    for turns in [OPENING_TURNS, usize::MAX] {
        if races
            .iter_mut()
            .any(|race| race.run(turns) == Some(&BigUint::ZERO))
        {
            return Answer::None;
        }
    }
    let count: BigUint = races.iter().filter_map(Race::count).product();
    if count > 1u8.into() {
        return Answer::Many(count);
    }
    let mut grid = puzzle.grid.clone();
    for (run, word) in races.into_iter().flat_map(Race::solution) {
        for (&cell, &letter) in puzzle.runs[run].iter().zip(&puzzle.words[word].0) {
            grid.cells[cell] = letter;
        }
    }
    Answer::One(Filling(grid))
}

/// Splits the runs into groups that share no cell and no length, whose counts multiply.
///
/// Every cell is read twice, across and down. So if some group's words have a letter an odd number
/// of times, there is no filling, and this returns nothing.
fn independent_groups(board: &Board) -> Option<Vec<Set>> {
    let Puzzle { runs, words, .. } = board.puzzle;
    let groups = components(set_of(0..runs.len()), |run| {
        board.neighbours[run] | board.rivals[run]
    });
    let letters_pair_up = |&group: &Set| {
        let unpaired = members(board.start(group).unused).filter(|&word| words[word].1 % 2 == 1);
        let unpaired = set_of(unpaired);
        board
            .odd_words()
            .iter()
            .all(|odd| (odd & unpaired).count_ones().is_multiple_of(2))
    };
    groups.iter().all(letters_pair_up).then_some(groups)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::programs::crossword::parse;

    #[test]
    fn a_letter_with_no_partner_settles_a_puzzle_without_a_search() {
        let groups = |words: &str| {
            let text = format!("+--+\n|  |\n|  |\n+--+\n{}\n", words.replace(' ', "\n"));
            independent_groups(&Board::new(&parse(text.as_bytes()).unwrap()))
        };
        assert_eq!(groups("ab cd ac bd"), Some(vec![0b1111]));
        assert_eq!(groups("ab ab aa bb"), Some(vec![0b1111]));
        assert_eq!(groups("ab cd ac be"), None);
    }
}
