//! Chooses a method for one group of runs. Which will be quick is hard to foresee, so they take
//! turns, each twice as long as the last, and the first to finish wins. That costs a small multiple
//! of the best method's time. Every method is exact, so nothing here can change an answer.

use num_bigint::BigUint;

use super::bag::{Set, members};
use super::board::{Board, State};
use super::budget::Budget;
use super::cover::{self, Cover};
use super::differences::Differences;
use super::parts::{Parts, Shape};
use super::search::{Order, Search};
use super::sweep::Sweep;
use super::word_order;

/// The most that a method's tables may take. Only one method's are large at a time.
const MAX_BYTES: usize = 320 << 20;
const FIRST_TURN: u64 = 50_000;
/// The more promising order of search gets turns this many times as long.
const PREFERRED_SHARE: u64 = 8;
/// Once the memo has given this many non-zero counts, the puzzle is taken to have many solutions.
const MANY_MEMO_HITS: u64 = 100;

pub struct Race<'a> {
    board: &'a Board<'a>,
    start: State,
    /// The length of the next turn.
    steps: u64,
    search: Search<'a>,
    sweep: Option<Sweep>,
    parts: Parts,
    count: Option<BigUint>,
}

impl<'a> Race<'a> {
    pub fn new(board: &'a Board<'a>, runs: Set) -> Self {
        Self {
            board,
            start: board.start(runs),
            steps: FIRST_TURN,
            search: Search::new(board, MAX_BYTES),
            sweep: None,
            parts: Parts::new(board, runs),
            count: None,
        }
    }

    pub fn count(&self) -> Option<&BigUint> {
        self.count.as_ref()
    }

    /// Goes on until the count is known, for this many turns at most.
    pub fn run(&mut self, turns: usize) -> Option<&BigUint> {
        for _ in 0..turns {
            if self.count.is_some() {
                break;
            }
            self.count = self.search_turn().or_else(|| self.parts_turn());
            self.steps = self.steps.saturating_mul(2);
        }
        if self.count.is_some() {
            self.search.forget();
        }
        self.count()
    }

    /// Each run with its word, in a group that has a filling.
    pub fn solution(mut self) -> impl Iterator<Item = (usize, usize)> {
        let filled = loop {
            // Only the search meets fillings, and another method may have won.
            if let Some(filled) = self.search.solution {
                break filled;
            }
            self.search_turn();
            self.steps = self.steps.saturating_mul(2);
        };
        members(self.start.empty).map(move |run| (run, filled.candidates[run].ilog2() as usize))
    }

    fn search_turn(&mut self) -> Option<BigUint> {
        if self.count.is_none() && self.parts.are_tallied() {
            return None;
        }
        let (mut tightest, mut sweep) = (Budget(self.steps), Budget(self.steps));
        let is_narrow = self.sweep.as_ref().is_some_and(|sweep| sweep.is_narrow);
        if is_narrow || self.search.memo_hits >= MANY_MEMO_HITS {
            tightest.0 /= PREFERRED_SHARE;
        } else {
            sweep.0 /= PREFERRED_SHARE;
        }
        let (search, start) = (&mut self.search, &self.start);
        let count = search
            .count(start, Order::Tightest, &mut tightest)
            .or_else(|_| {
                let plan = || Sweep::new(self.board, start.empty);
                let order = &self.sweep.get_or_insert_with(plan).order;
                search.count(start, Order::Sweep(order), &mut sweep)
            });
        count.ok().map(BigUint::from)
    }

    fn parts_turn(&mut self) -> Option<BigUint> {
        if self.parts.is_single() {
            return None;
        }
        let mut budget = Budget(self.steps.saturating_mul(2));
        let shapes = self.parts.tally(self.board, &mut budget).ok()?;
        self.search.forget();
        combine(self.board, &self.start, shapes, self.steps)
    }
}

/// Combines tallies. Once turns are long enough to pay for a plan, it follows that to the end.
fn combine(board: &Board, start: &State, shapes: &[Shape], steps: u64) -> Option<BigUint> {
    let (packing, bag) = (&board.packing, start.bag);
    let sum = Differences::new(board, bag, shapes);
    let sum_steps = sum.as_ref().map_or(u64::MAX, Differences::steps);
    // The sum's cost is known, so it need not wait for a turn that long.
    if sum_steps / 4 <= steps {
        return sum.map(|sum| sum.count());
    }
    if steps < word_order::planning_steps(packing, bag, shapes) / 4 {
        let order = word_order::greedy(packing, bag, shapes);
        let cover = Cover::new(packing, bag, shapes, &order, cover::MANY_TALLIES);
        let count = cover.count(1, MAX_BYTES, &mut Budget(steps));
        return count.ok().map(BigUint::from);
    }
    let (order, bags) = word_order::planned(packing, bag, shapes);
    let cover = Cover::new(packing, bag, shapes, &order, cover::MANY_TALLIES);
    Some(match sum {
        Some(sum) if sum_steps < cover.steps_for(bags) => sum.count(),
        _ => Budget::unlimited(|budget| cover.count(cover::MANY_BINS, MAX_BYTES, budget)).into(),
    })
}
