//! Runs one method alone, so that tests and benchmarks can check each against the others.

use num_bigint::BigUint;

use super::bag::Set;
use super::board::Board;
use super::budget::Budget;
use super::cover::{self, Cover};
use super::differences::Differences;
use super::parts::Parts;
use super::search::{Order, Search};
use super::sweep::Sweep;
use super::{independent_groups, word_order};
use crate::programs::crossword::Puzzle;

/// One of the ways of counting that [`super::solve`] chooses between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// The search, filling the run with the fewest candidates next.
    Tightest,
    /// The search, in a fixed order.
    Sweep,
    /// The cover as small puzzles get it.
    GreedyCover,
    /// The cover as large ones do: a planned order, many bins, and a single largest part first.
    PlannedCover,
    Differences,
}

impl Method {
    pub const ALL: [Self; 5] = [
        Self::Tightest,
        Self::Sweep,
        Self::GreedyCover,
        Self::PlannedCover,
        Self::Differences,
    ];

    /// The number of fillings, unless the method does not apply or needs more than `steps`, which
    /// are roughly nanoseconds. Its tables keep to about `max_bytes`.
    pub fn count(self, puzzle: &Puzzle, steps: u64, max_bytes: usize) -> Option<BigUint> {
        let board = Board::new(puzzle);
        let Some(groups) = independent_groups(&board) else {
            return Some(BigUint::ZERO);
        };
        let mut budget = Budget(steps);
        groups
            .into_iter()
            .map(|runs| self.count_group(&board, runs, &mut budget, max_bytes))
            .product()
    }

    fn count_group(
        self,
        board: &Board,
        runs: Set,
        budget: &mut Budget,
        max_bytes: usize,
    ) -> Option<BigUint> {
        let (packing, start) = (&board.packing, board.start(runs));
        let mut search = Search::new(board, max_bytes);
        let mut parts = Parts::new(board, runs);
        let count = match self {
            Self::Tightest => search.count(&start, Order::Tightest, budget),
            Self::Sweep => {
                search.count(&start, Order::Sweep(&Sweep::new(board, runs).order), budget)
            }
            Self::GreedyCover | Self::PlannedCover => {
                let shapes = parts.tally(board, budget).ok()?;
                let (order, bins, many) = match self {
                    Self::GreedyCover => (
                        word_order::greedy(packing, start.bag, shapes),
                        1,
                        cover::MANY_TALLIES,
                    ),
                    _ => (
                        word_order::planned(packing, start.bag, shapes).0,
                        cover::MANY_BINS,
                        0,
                    ),
                };
                Cover::new(packing, start.bag, shapes, &order, many).count(bins, max_bytes, budget)
            }
            Self::Differences => {
                let sum = Differences::new(board, start.bag, parts.tally(board, budget).ok()?)?;
                return budget.spend(sum.steps()).ok().map(|()| sum.count());
            }
        };
        count.ok().map(BigUint::from)
    }
}
