//! Chooses the order in which `cover` uses the words up. The count is the same in any order, but
//! the number of bags on the way varies a hundredfold.
//!
//! The planned order is needed by `blocks-2x2-15-6-letters`. The greedy one spares easy puzzles
//! the planning, which would be nearly all the time of `blocks-2x2-15-26-letters`.
//!
//! The bags met once the words of a set E are gone depend on E alone, and can be estimated without
//! listing them. Suppose that each tally is used at random, at rates that use up the whole bag on
//! average. The tallies that touch E then take a bag with covariance C = sum of rate * t * t^T.
//! Fixing its words in E leaves an ellipsoid of bags, of volume about sqrt(det C / det C[E, E]).

use rustc_hash::FxHashMap;

use super::bag::{Bag, Packing, Set, members, set_of};
use super::parts::Shape;

/// The most tallies that the estimate looks at. An even sample stands in for more.
const SAMPLE: usize = 1000;
const FITTING_ROUNDS: usize = 50;
/// How far the ellipsoid reaches, in variances.
const SPREAD: f64 = 5.0;
/// How many beginnings of an order are kept at each length.
const BEAM: usize = 8;

/// A first guess: next comes the word with the fewest copies times tallies still possible.
pub fn greedy(packing: &Packing, bag: Bag, shapes: &[Shape]) -> Vec<usize> {
    let tallies = shapes.iter().flat_map(|shape| &shape.tallies);
    let mut possible: Vec<Set> = tallies.map(|tally| packing.kinds(tally.bag)).collect();
    let mut left = packing.kinds(bag);
    let mut order = Vec::new();
    while let Some(word) = members(left).min_by_key(|&word| {
        packing.copies(bag, word) * possible.iter().map(|words| words >> word & 1).sum::<u64>()
    }) {
        order.push(word);
        left &= !(1 << word);
        possible.retain(|words| words >> word & 1 == 0);
    }
    order
}

/// The work that [`planned`] will do, in the steps of a budget.
pub fn planning_steps(packing: &Packing, bag: Bag, shapes: &[Shape]) -> u64 {
    let words = u64::from(packing.kinds(bag).count_ones());
    let tallies: usize = shapes.iter().map(|shape| shape.tallies.len()).sum();
    let estimates = BEAM as u64 * words * words / 2;
    estimates * (words.pow(3) / 10 + 20 * tallies.min(SAMPLE) as u64)
}

/// The best order that a beam search finds, and the estimate of its bags.
pub fn planned(packing: &Packing, bag: Bag, shapes: &[Shape]) -> (Vec<usize>, f64) {
    let model = Model::fit(packing, bag, shapes);
    let mut beam = vec![(0.0, Vec::new())];
    for _ in members(model.words) {
        let mut longer = FxHashMap::default();
        for (cost, order) in &beam {
            let gone = set_of(order.iter().copied());
            for word in members(model.words & !gone) {
                // The beam is sorted, so the first way to a set is the cheapest.
                longer.entry(gone | 1 << word).or_insert_with_key(|&gone| {
                    (
                        cost + model.bags(gone),
                        [order.as_slice(), &[word]].concat(),
                    )
                });
            }
        }
        beam = longer.into_values().collect();
        beam.sort_by(|a, b| f64::total_cmp(&a.0, &b.0));
        beam.truncate(BEAM);
    }
    let (bags, order) = beam.swap_remove(0);
    (order, bags)
}

struct Model {
    words: Set,
    tallies: Vec<RandomTally>,
}

struct RandomTally {
    words: Set,
    copies: Vec<(usize, f64)>,
    rate: f64,
}

impl Model {
    /// Finds the rates by iterative scaling: tallies of overused words slow down, others speed up.
    fn fit(packing: &Packing, bag: Bag, shapes: &[Shape]) -> Self {
        let all: Vec<_> = shapes.iter().flat_map(|shape| &shape.tallies).collect();
        let sample = all.iter().step_by(all.len() / SAMPLE + 1).map(|tally| {
            let words = packing.kinds(tally.bag);
            let copies = members(words).map(|word| (word, packing.copies(tally.bag, word) as f64));
            RandomTally {
                words,
                copies: copies.collect(),
                rate: 1.0,
            }
        });
        let mut tallies: Vec<_> = sample.collect();
        for _ in 0..FITTING_ROUNDS {
            let mut used = [0.0; Set::BITS as usize];
            for tally in &tallies {
                tally
                    .copies
                    .iter()
                    .for_each(|&(word, copies)| used[word] += tally.rate * copies);
            }
            for tally in &mut tallies {
                let shortfall = |word| (packing.copies(bag, word) as f64 / used[word]).ln();
                let size: f64 = tally.copies.iter().map(|&(_, copies)| copies).sum();
                let pull: f64 = tally
                    .copies
                    .iter()
                    .map(|&(word, copies)| shortfall(word) * copies)
                    .sum();
                tally.rate *= (pull / size).exp();
            }
        }
        Self {
            words: packing.kinds(bag),
            tallies,
        }
    }

    /// Estimates how many bags can be left when these words are gone.
    fn bags(&self, gone: Set) -> f64 {
        // With the words of E first, the pivots after theirs multiply to det C / det C[E, E].
        let mut row_of = [0; Set::BITS as usize];
        for (row, word) in members(gone).chain(members(self.words & !gone)).enumerate() {
            row_of[word] = row;
        }
        let size = self.words.count_ones() as usize;
        let mut matrix = vec![0.0; size * size];
        // Ones on the diagonal make even a flat ellipsoid one bag thick.
        matrix
            .iter_mut()
            .step_by(size + 1)
            .for_each(|entry| *entry = 1.0);
        for tally in self.tallies.iter().filter(|tally| tally.words & gone != 0) {
            for &(a, copies_a) in &tally.copies {
                for &(b, copies_b) in &tally.copies {
                    matrix[row_of[a] * size + row_of[b]] +=
                        SPREAD * tally.rate * copies_a * copies_b;
                }
            }
        }
        pivots(&mut matrix, size)[gone.count_ones() as usize..]
            .iter()
            .product::<f64>()
            .sqrt()
    }
}

/// Gaussian elimination on the upper half of a symmetric, positive definite matrix.
fn pivots(matrix: &mut [f64], size: usize) -> Vec<f64> {
    let eliminate = |index: usize| {
        let (top, below) = matrix[index * size..].split_at_mut(size);
        for (row, column) in below.chunks_mut(size).zip(index + 1..) {
            let factor = top[column] / top[index];
            row[column..]
                .iter_mut()
                .zip(&top[column..])
                .for_each(|(to, from)| *to -= factor * from);
        }
        top[index]
    };
    (0..size).map(eliminate).collect()
}

#[cfg(test)]
mod tests {
    use super::super::parts::Tally;
    use super::*;

    /// Six and seven copies of two words, which only 2 * (3, 2) + 3 * (0, 1) uses up.
    fn model() -> Model {
        let packing = Packing::new([6, 7]);
        let bag = |a: u64, b: u64| a * packing.one(0) + b * packing.one(1);
        let tallies = [bag(3, 2), bag(0, 1)]
            .map(|bag| Tally { bag, ways: 1 })
            .to_vec();
        Model::fit(&packing, bag(6, 7), &[Shape { parts: 5, tallies }])
    }

    fn assert_near(found: f64, expected: f64) {
        assert!(
            (found / expected - 1.0).abs() < 1e-3,
            "{found} is not {expected}"
        );
    }

    #[test]
    fn the_rates_use_up_the_bag_on_average() {
        assert_near(model().tallies[0].rate, 2.0);
        assert_near(model().tallies[1].rate, 3.0);
    }

    #[test]
    fn the_estimate_is_the_root_of_a_ratio_of_determinants() {
        let (aa, ab, bb) = (1.0 + SPREAD * 18.0, SPREAD * 12.0, 1.0 + SPREAD * 8.0);
        assert_near(model().bags(0b01), f64::sqrt((aa * bb - ab * ab) / aa));
        // The second word is in both tallies.
        let bb = bb + SPREAD * 3.0;
        assert_near(model().bags(0b10), f64::sqrt((aa * bb - ab * ab) / bb));
    }
}
