//! Memoised backtracking. Once some runs are filled, the rest of the puzzle depends only on
//! which runs are empty, which words are left, and the candidates of the frontier: the empty runs
//! that cross a filled one. Different starts often leave the same rest, which is counted once.
//!
//! Needed by `permutation-12` and `permutation-16`. Its tightest-first order is needed by
//! `open-16x16-mostly-a`.

use super::bag::{Set, members};
use super::board::{Board, Lookahead, State};
use super::budget::{Budget, Spent};
use super::count::Count;
use super::memo::{Key, Memo};
use crate::programs::crossword::MAX_WORDS;

/// Which run to fill next.
#[derive(Clone, Copy)]
pub enum Order<'a> {
    /// The one with the fewest candidates. Dead ends show early, which suits few solutions.
    Tightest,
    /// The first of this list. Every branch then has the same frontier, which suits many.
    Sweep(&'a [usize]),
}

/// What a search has learnt. It holds in any order, so a search that gave up resumes cheaply.
pub struct Search<'a> {
    board: &'a Board<'a>,
    memo: Memo,
    /// The first solution met.
    pub solution: Option<State>,
    /// How often the memo gave a non-zero count.
    pub memo_hits: u64,
}

impl<'a> Search<'a> {
    pub fn new(board: &'a Board<'a>, max_bytes: usize) -> Self {
        Self {
            board,
            memo: Memo::new(max_bytes),
            solution: None,
            memo_hits: 0,
        }
    }

    /// The ways to fill the empty runs with the words left.
    pub fn count(
        &mut self,
        state: &State,
        order: Order,
        budget: &mut Budget,
    ) -> Result<Count, Spent> {
        let Some(run) = order.next_run(state) else {
            self.solution.get_or_insert_with(|| state.clone());
            return Ok(Count::ONE);
        };
        let is_forced = state.candidates[run].is_power_of_two();
        let key = (!is_forced).then(|| self.key(state));
        if let Some(count) = key.and_then(|key| self.memo.get(key)) {
            self.memo_hits += u64::from(count != Count::ZERO);
            return Ok(count);
        }
        let (lookahead, steps_per_run) = match order {
            Order::Tightest => (Lookahead::Everywhere, 40),
            Order::Sweep(_) => (Lookahead::Crossings, 8),
        };
        let mut total = Count::ZERO;
        for word in members(state.candidates[run]) {
            budget.spend(steps_per_run * u64::from(state.empty.count_ones()))?;
            let mut next = state.clone();
            if self.board.place(&mut next, run, word, lookahead) && every_word_fits(&next) {
                total += self.count(&next, order, budget)?;
            }
        }
        if let Some(key) = key {
            self.memo.insert(key, total);
        }
        Ok(total)
    }

    /// Gives the memo's memory back.
    pub fn forget(&mut self) {
        self.memo.forget();
    }

    /// The frontier is written as the set of empty runs, and then its own runs' candidates.
    fn key(&mut self, state: &State) -> Key {
        let mut frontier = [0; 1 + MAX_WORDS];
        frontier[0] = state.empty;
        let mut length = 1;
        for run in members(state.empty) {
            frontier[length] = state.candidates[run];
            length += usize::from(self.board.neighbours[run] & !state.empty != 0);
        }
        self.memo.key(&frontier[..length], state.bag)
    }
}

impl Order<'_> {
    fn next_run(self, state: &State) -> Option<usize> {
        let forced = members(state.empty).find(|&run| state.candidates[run].is_power_of_two());
        forced.or_else(|| match self {
            Self::Tightest => state.tightest(),
            Self::Sweep(runs) => runs.iter().copied().find(|run| state.empty & 1 << run != 0),
        })
    }
}

fn every_word_fits(state: &State) -> bool {
    members(state.empty).fold(0, |words: Set, run| words | state.candidates[run]) == state.unused
}
