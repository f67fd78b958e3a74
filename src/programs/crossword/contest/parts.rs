//! Parts of the grid that do not touch meet only in the word list. So all that matters about a
//! filling of a part is the bag of words that it takes, and parts of one shape are alike. This file
//! tallies a shape's fillings by bag, once, for `cover` and `differences` to combine.
//!
//! Needed by `cells-30`, `dominoes-20` and `blocks-2x2-15-3-letters`, among others.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::bag::{Bag, Set, members};
use super::board::{Board, Lookahead, State, components};
use super::budget::{Budget, Spent};

/// Past this many tallies in all, combining them is too slow to be worth their memory.
const MAX_TALLIES: usize = 400_000;
/// With no more empty runs than this, looking far ahead costs more than it saves.
const FEW_RUNS: u32 = 8;

/// The number of ways to fill a part with exactly this bag of words.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tally {
    pub bag: Bag,
    pub ways: u64,
}

/// Interchangeable parts, and the tallies of each.
pub struct Shape {
    pub parts: u64,
    pub tallies: Vec<Tally>,
}

/// The connected parts of a grid, on their way to being tallied.
pub struct Parts {
    /// For each outline not yet tallied, the runs of one part and the number of such parts.
    waiting: Vec<(Set, u64)>,
    shapes: Vec<Shape>,
}

impl Parts {
    pub fn new(board: &Board, runs: Set) -> Self {
        let mut outlines = BTreeMap::new();
        for part in components(runs, |run| board.neighbours[run]) {
            let runs = || members(part).map(|run| &board.puzzle.runs[run]);
            let origin = runs().flatten().min().expect("a part has cells");
            let outline: Vec<Vec<usize>> = runs()
                .map(|run| run.iter().map(|cell| cell - origin).collect())
                .collect();
            outlines.entry(outline).or_insert((part, 0)).1 += 1;
        }
        Self {
            waiting: outlines.into_values().collect(),
            shapes: Vec::new(),
        }
    }

    pub fn is_single(&self) -> bool {
        self.shapes.is_empty() && matches!(self.waiting[..], [(_, 1)])
    }

    pub fn are_tallied(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Tallies every part. Shapes finished before the budget ran out are kept for the next call.
    pub fn tally(&mut self, board: &Board, budget: &mut Budget) -> Result<&[Shape], Spent> {
        while let Some(&(part, parts)) = self.waiting.last() {
            let held: usize = self.shapes.iter().map(|shape| shape.tallies.len()).sum();
            let start = board.start(part);
            let mut ways = FxHashMap::default();
            for_each_filling(board, &start, budget, &mut |filled| {
                *ways.entry(start.bag - filled.bag).or_default() += 1;
                if held + ways.len() > MAX_TALLIES {
                    Err(Spent)
                } else {
                    Ok(())
                }
            })?;
            let mut tallies: Vec<_> = ways
                .into_iter()
                .map(|(bag, ways)| Tally { bag, ways })
                .collect();
            tallies.sort_unstable();
            // A part and its transpose have different outlines and the same tallies.
            match self
                .shapes
                .iter_mut()
                .find(|shape| shape.tallies == tallies)
            {
                Some(shape) => shape.parts += parts,
                None => self.shapes.push(Shape { parts, tallies }),
            }
            self.waiting.pop();
        }
        Ok(&self.shapes)
    }
}

/// Visits every way to fill the empty runs, whatever words are left over.
fn for_each_filling(
    board: &Board,
    state: &State,
    budget: &mut Budget,
    visit: &mut impl FnMut(&State) -> Result<(), Spent>,
) -> Result<(), Spent> {
    let Some(run) = state.tightest() else {
        return visit(state);
    };
    let (lookahead, steps) = match state.empty.count_ones() {
        0..=FEW_RUNS => (Lookahead::Crossings, 10),
        runs => (Lookahead::Everywhere, 40 * runs),
    };
    for word in members(state.candidates[run]) {
        budget.spend(steps.into())?;
        let mut next = state.clone();
        if board.place(&mut next, run, word, lookahead) {
            for_each_filling(board, &next, budget, visit)?;
        }
    }
    Ok(())
}
