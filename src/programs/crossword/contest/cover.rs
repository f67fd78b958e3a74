//! Shares a bag of words out among tallied parts, as an exact cover.
//!
//! Needed by `blocks-2x2-15-6-letters` and the three `mixed` puzzles.
//!
//! Filling the parts one after another would reach every sub-bag. Instead, take one word `w` of the
//! bag and ask which part holds it. Always taking the earliest word of one fixed order empties the
//! bag from one end, so far fewer bags come up. A filling is then met once for each copy of `w`:
//!
//! ```text
//! copies(bag, w) * F(bag) = sum over tallies t that hold w of
//!                           free parts of t's shape * copies(t, w) * ways(t) * F(bag - t)
//! ```
//!
//! The sum is unfolded from the full bag, one part at a time, so only two layers of bags are held.
//! The "free parts" multiply to the same factorials on every path, and are put in at the start.

use rustc_hash::FxHashMap;

use super::bag::{Bag, Packing, members};
use super::budget::{Budget, Spent};
use super::count::Count;
use super::parts::{Shape, Tally};

/// Bins enough for the largest layer that fits in memory. A prime spreads bags evenly.
pub const MANY_BINS: usize = 509;

/// A single part with more tallies than this is best filled first, or every bag tries them all.
pub const MANY_TALLIES: usize = 2000;

/// The words and the parts still to be matched with each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Rest {
    words: Bag,
    parts: Bag,
}

/// A rest, and what its `F` is multiplied by in the answer.
type Term = (Rest, Count);

/// Terms by the remainder of their bag, and then by the step of its earliest word.
///
/// Remainders subtract as bags do, so one bin of the next layer draws on one known bin for each
/// tally. It is summed in a table small enough to stay in the processor's cache.
type Layer = Vec<Vec<Terms>>;

/// A list of terms. Most are only looked at for their words, so those are stored apart.
#[derive(Clone, Default)]
struct Terms {
    words: Vec<Bag>,
    parts_and_weights: Vec<(Bag, Count)>,
}

/// A word, and the tallies whose earliest word it is, each weighted by `copies(t, w) * ways(t)`.
struct Step {
    word: usize,
    moves: Vec<Term>,
}

pub struct Cover<'a> {
    words: &'a Packing,
    parts: Packing,
    steps: Vec<Step>,
    start: Vec<Term>,
    /// Of 1, 2, 3 and so on.
    reciprocals: Vec<Count>,
}

impl<'a> Cover<'a> {
    /// Prepares to share out `bag`, all of whose words are in `order`. The largest shape is
    /// filled first if it is a single part with more than `many` tallies.
    pub fn new(
        words: &'a Packing,
        bag: Bag,
        shapes: &[Shape],
        order: &[usize],
        many: usize,
    ) -> Self {
        let parts = Packing::new(shapes.iter().map(|shape| shape.parts));
        let all_of = |kind: usize| parts.one(kind) * shapes[kind].parts;
        let whole = Rest::new(bag, (0..shapes.len()).map(all_of).sum());
        let factors = shapes.iter().flat_map(|shape| 1..=shape.parts);
        let factorials = factors.fold(Count::ONE, |product, factor| product * factor.into());
        let tallies_of = |kind: usize| {
            let one = parts.one(kind);
            let term = move |tally: &Tally| (Rest::new(tally.bag, one), Count::from(tally.ways));
            shapes[kind].tallies.iter().map(term)
        };

        let largest = (0..shapes.len()).max_by_key(|&kind| shapes[kind].tallies.len());
        let first = largest.filter(|&it| shapes[it].parts == 1 && shapes[it].tallies.len() > many);
        let after = |(taken, ways)| (whole.without(taken), factorials * ways);
        let start = match first {
            Some(kind) => tallies_of(kind).map(after).collect(),
            None => vec![(whole, factorials)],
        };

        let mut steps: Vec<_> = order.iter().copied().map(Step::new).collect();
        let others = (0..shapes.len()).filter(|&kind| Some(kind) != first);
        for (taken, ways) in others.flat_map(tallies_of) {
            let copies = |step: &Step| words.copies(taken.words, step.word);
            let earliest = steps.iter_mut().find(|step| copies(step) > 0);
            let step = earliest.expect("a tally has words");
            step.moves.push((taken, ways * copies(step).into()));
        }
        let most_copies = order.iter().map(|&word| words.copies(bag, word)).max();
        let reciprocals = (1..=most_copies.unwrap_or(0))
            .map(Count::reciprocal)
            .collect();
        Self {
            words,
            parts,
            steps,
            start,
            reciprocals,
        }
    }

    /// A guess at the work, from `word_order`'s estimate of the bags.
    pub fn steps_for(&self, bags: f64) -> u64 {
        let moves = self.steps.iter().map(|step| step.moves.len()).max();
        (bags * (500 + 5 * moves.unwrap_or(0)) as f64) as u64
    }

    /// The ways to fill the parts. One bin is the quickest for a small puzzle.
    pub fn count(
        &self,
        bins: usize,
        max_bytes: usize,
        budget: &mut Budget,
    ) -> Result<Count, Spent> {
        let mut layer = self.empty_layer(bins);
        let mut total = Count::ZERO;
        for &term in &self.start {
            self.file(term, &mut layer[term.0.bin(bins)], &mut total);
        }
        let room = max_bytes / size_of::<Term>();
        total += self.finish(layer, room, room / 100, budget)?;
        Ok(total)
    }

    /// The sum of `weight * F(rest)` over a layer, holding about `room` terms at most. However
    /// little is left of that, a new layer may hold `least` terms.
    fn finish(
        &self,
        mut layer: Layer,
        room: usize,
        least: usize,
        budget: &mut Budget,
    ) -> Result<Count, Spent> {
        let bins = layer.len();
        let mut total = Count::ZERO;
        let mut sums = FxHashMap::default();
        while let held @ 1.. = layer.iter().flatten().map(Terms::len).sum::<usize>() {
            let room = room.saturating_sub(held);
            let moves = self.moves_from(&layer);
            let (mut next, mut filed) = (self.empty_layer(bins), 0);
            for bin in 0..bins {
                for (index, &(step, taken, shift)) in moves.iter().enumerate() {
                    let terms = &layer[(bin + shift) % bins][step];
                    let fitted = self.take(taken, terms, &mut sums);
                    budget.spend((4 + terms.len() + 15 * fitted) as u64)?;
                    // A table slot takes up to four times a term's room.
                    let is_full = filed + 4 * sums.len() > least.max(room / 3 * 2);
                    if is_full || index + 1 == moves.len() {
                        filed += sums.len();
                        sums.drain()
                            .for_each(|term| self.file(term, &mut next[bin], &mut total));
                        next[bin].iter_mut().for_each(Terms::shrink_to_fit);
                    }
                    // The answer is a sum, so a layer that is too large is finished in pieces.
                    if is_full {
                        sums.shrink_to_fit();
                        total += self.finish(next, room, least, budget)?;
                        (next, filed) = (self.empty_layer(bins), 0);
                    }
                }
            }
            layer = next;
        }
        Ok(total)
    }

    /// The tallies that some term of a layer will try, each with its step and its bin.
    fn moves_from(&self, layer: &Layer) -> Vec<(usize, &Term, usize)> {
        let mut moves = Vec::new();
        for (index, step) in self.steps.iter().enumerate() {
            if layer.iter().any(|bin| bin[index].len() > 0) {
                let bin = |taken: &Term| taken.0.bin(layer.len());
                moves.extend(step.moves.iter().map(|taken| (index, taken, bin(taken))));
            }
        }
        moves
    }

    /// Takes one tally out of each term that has it, and says how many did.
    fn take(
        &self,
        &(taken, ways): &Term,
        terms: &Terms,
        sums: &mut FxHashMap<Rest, Count>,
    ) -> usize {
        let mut fitted = 0;
        for (words, others) in terms
            .words
            .chunks(64)
            .zip(terms.parts_and_weights.chunks(64))
        {
            // Which terms fit is hard to predict, so they are picked out without branches.
            let fits = words.iter().enumerate().fold(0, |fits, (index, &bag)| {
                fits | u64::from(self.words.contains(bag, taken.words)) << index
            });
            for index in members(fits) {
                let (parts, weight) = others[index];
                if self.parts.contains(parts, taken.parts) {
                    let rest = Rest::new(words[index], parts).without(taken);
                    *sums.entry(rest).or_default() += weight * ways;
                    fitted += 1;
                }
            }
        }
        fitted
    }

    /// Files a term under its earliest word, divided by that word's copies. `F` of nothing is 1.
    fn file(&self, (rest, weight): Term, bin: &mut [Terms], total: &mut Count) {
        let copies = self
            .steps
            .iter()
            .map(|step| self.words.copies(rest.words, step.word));
        match copies.enumerate().find(|&(_, copies)| copies > 0) {
            Some((step, copies)) => {
                bin[step].push(rest, weight * self.reciprocals[copies as usize - 1])
            }
            None => *total += weight,
        }
    }

    fn empty_layer(&self, bins: usize) -> Layer {
        vec![vec![Terms::default(); self.steps.len()]; bins]
    }
}

impl Terms {
    fn len(&self) -> usize {
        self.words.len()
    }

    fn push(&mut self, rest: Rest, weight: Count) {
        self.words.push(rest.words);
        self.parts_and_weights.push((rest.parts, weight));
    }

    fn shrink_to_fit(&mut self) {
        self.words.shrink_to_fit();
        self.parts_and_weights.shrink_to_fit();
    }
}

impl Step {
    fn new(word: usize) -> Self {
        let moves = Vec::new();
        Self { word, moves }
    }
}

impl Rest {
    fn new(words: Bag, parts: Bag) -> Self {
        Self { words, parts }
    }

    fn without(self, taken: Self) -> Self {
        Self::new(self.words - taken.words, self.parts - taken.parts)
    }

    fn bin(self, bins: usize) -> usize {
        (self.words % bins as u64) as usize
    }
}
