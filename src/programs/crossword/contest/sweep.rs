//! Chooses a fixed order of runs that keeps the frontier small: row after row in an open grid, from
//! end to end along a staircase. The search remembers a count for each state of the frontier, and
//! their number grows exponentially with its size.
//!
//! Needed by `stairs-15-6-letters`.

use std::cmp::Reverse;

use super::bag::{Set, members};
use super::board::Board;

/// With frontiers of about this many runs, there are few states whatever the words are.
const NARROW: u32 = 3;

pub struct Sweep {
    pub order: Vec<usize>,
    pub is_narrow: bool,
}

impl Sweep {
    /// The best of the greedy orders, one from each starting run.
    pub fn new(board: &Board, runs: Set) -> Self {
        let orders = members(runs).map(|first| greedy(board, runs, first));
        let (cost, order) = orders.min().unwrap_or_default();
        let is_narrow = cost <= u64::from(runs.count_ones()) << NARROW;
        Self { order, is_narrow }
    }
}

/// Always takes the run that leaves the smallest frontier. Returns a cost and the order.
fn greedy(board: &Board, mut empty: Set, first: usize) -> (u64, Vec<usize>) {
    let (mut cost, mut order, mut frontier) = (0, Vec::new(), 0);
    let mut next = Some(first);
    while let Some(run) = next {
        order.push(run);
        empty &= !(1 << run);
        frontier = (frontier | board.neighbours[run]) & empty;
        cost += 1 << frontier.count_ones().min(50);
        next = members(empty).min_by_key(|&run| {
            let after = (frontier | board.neighbours[run]) & empty & !(1 << run);
            (
                after.count_ones(),
                Reverse((board.neighbours[run] & !empty).count_ones()),
            )
        });
    }
    (cost, order)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::programs::crossword::parse;

    fn is_narrow(rows: usize, columns: usize) -> bool {
        let border = format!("+{}+\n", "-".repeat(columns));
        let grid = format!("|{}|\n", " ".repeat(columns)).repeat(rows);
        let words = |count, length| ("a".repeat(length) + "\n").repeat(count);
        let (across, down) = (words(rows, columns), words(columns, rows));
        let puzzle = parse(format!("{border}{grid}{border}{across}{down}").as_bytes()).unwrap();
        Sweep::new(&Board::new(&puzzle), (1 << (rows + columns)) - 1).is_narrow
    }

    #[test]
    fn a_strip_is_narrow_and_a_square_is_not() {
        assert!(is_narrow(2, 12));
        assert!(is_narrow(12, 2));
        assert!(!is_narrow(7, 7));
    }
}
