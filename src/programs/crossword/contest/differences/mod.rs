//! Counts the fillings of k equal parts from values of a polynomial, in almost no memory. It suits
//! a list with few different words, where `cover` meets too many bags.
//!
//! Needed by `blocks-4x4-7-2-letters`, which takes it seconds, and `cover` over a minute.
//!
//! Give each word a variable, and let P be the sum of `ways(t) * x^t` over the tallies. The count
//! is the coefficient of `x^bag` in P^k. An m-th finite difference in one variable removes every
//! term of degree below m in it. All terms of P^k have the same total degree, so differences of
//! order `copies(w)` in every variable leave only the term that we want, as in Ryser's formula for
//! the permanent. That is a weighted sum of P^k over a grid with `copies(w) + 1` points each way.
//!
//! Three copies u, v and w of the rarest words are taken out by differentiating instead, which
//! makes the grid up to eight times smaller. With subscripts for derivatives, and the last factor
//! called the bracket:
//!
//! ```text
//! (P^k)_uvw = k * P^(k-3) * (P^2 P_uvw + (k-1) P (P_u P_vw + P_v P_uw + P_w P_uv)
//!                            + (k-1)(k-2) P_u P_v P_w)
//! ```
//!
//! `axis` lays out the grid, `values` evaluates P and its derivatives on it, and `sum` adds up.

mod axis;
mod sum;
mod values;
mod vector;

use std::array;

use num_bigint::BigUint;

use self::axis::Axis;
use self::sum::Sum;
use self::values::Term;
use super::bag::{Bag, Packing, members};
use super::board::Board;
use super::parts::{Shape, Tally};

/// A term takes up to two kilobytes while it is evaluated.
const MAX_TERMS: usize = 150_000;

pub struct Differences<'a> {
    packing: &'a Packing,
    shape: &'a Shape,
    axes: Vec<Axis>,
    /// The different derivatives: there are fewer than eight when u, v and w are not all different.
    polynomials: Vec<Vec<Term>>,
    /// Which of them is P, P_u, P_v, P_uv, P_w, P_uw, P_vw and P_uvw.
    derivatives: [usize; 8],
    /// What differentiating multiplied the count by.
    scale: u64,
}

impl<'a> Differences<'a> {
    /// Plans the sum, unless the puzzle is not of this kind or its numbers are too large. The bag
    /// must have each letter an even number of times.
    pub fn new(board: &'a Board, mut bag: Bag, shapes: &'a [Shape]) -> Option<Self> {
        let [shape @ Shape { parts: 3.., .. }] = shapes else {
            return None;
        };
        let packing = &board.packing;
        let mut scale = 1;
        let uvw: [usize; 3] = array::from_fn(|_| {
            let rarest = members(packing.kinds(bag)).min_by_key(|&word| packing.copies(bag, word));
            let word = rarest.expect("three parts have more than three words");
            scale *= packing.copies(bag, word);
            bag -= packing.one(word);
            word
        });
        let subscripts: [Vec<usize>; 8] =
            array::from_fn(|subset| members(subset as u64).map(|which| uvw[which]).collect());
        let mut different = subscripts.to_vec();
        different.sort();
        different.dedup();
        let derivatives = subscripts.map(|words| different.partition_point(|other| *other < words));

        // A variable with no copies left has the single point 0, where its terms vanish.
        let vanishes = |term: &Term| {
            let is_zero = |word| packing.copies(bag, word) == 0;
            uvw.iter()
                .any(|&word| is_zero(word) && packing.copies(term.powers, word) > 0)
        };
        let derivative = |words: &Vec<usize>| {
            let terms = shape
                .tallies
                .iter()
                .filter_map(|tally| differentiate(packing, tally, words));
            terms.filter(|term| !vanishes(term)).collect()
        };
        let polynomials = different.iter().map(derivative).collect();
        let axes = axis::lay_out(packing, bag, &board.odd_words());
        Some(Self {
            packing,
            shape,
            axes,
            polynomials,
            derivatives,
            scale,
        })
        .filter(Self::fits)
    }

    /// Whether every value fits the type that it is computed in, and the terms fit in memory.
    fn fits(&self) -> bool {
        let largest = |term: &Term| {
            let powers = self
                .axes
                .iter()
                .map(|axis| axis.largest_power(self.packing.copies(term.powers, axis.word)));
            term.coefficient as f64 * powers.product::<f64>()
        };
        let bounds: Vec<f64> = self
            .polynomials
            .iter()
            .map(|terms| terms.iter().map(largest).sum())
            .collect();
        let heaviest = self
            .axes
            .iter()
            .map(|axis| axis.heaviest() as f64)
            .product();
        self.terms() <= MAX_TERMS
            && bounds.iter().all(|&bound| bound <= i32::MAX.into())
            && sum::is_exact(
                self.shape.parts as f64,
                self.derivatives.map(|which| bounds[which]),
                heaviest,
            )
    }

    fn terms(&self) -> usize {
        self.polynomials.iter().map(Vec::len).sum()
    }

    /// The work that [`Self::count`] will do, in the steps of a budget.
    pub fn steps(&self) -> u64 {
        // A bag of 60 words has fewer than 2^60 sub-bags, so this cannot overflow.
        let points: u64 = self
            .axes
            .iter()
            .map(|axis| axis.points.len() as u64)
            .product();
        3 * points + 500 * self.terms() as u64
    }

    pub fn count(&self) -> BigUint {
        let (parts, bound) = (self.shape.parts as u32, most_fillings(self.shape));
        let scale = self.axes.iter().map(Axis::scale).product::<BigUint>() * self.scale;
        let mut sum = Sum::new(parts, self.derivatives, scale, &bound);
        values::add_up(self.packing, &self.axes, &self.polynomials, &mut sum);
        sum.result()
    }
}

/// An upper bound on the count, which decides how many moduli it needs.
fn most_fillings(shape: &Shape) -> BigUint {
    // Fill all but two parts anyhow. By Cauchy-Schwarz, those two have at most this many ways.
    let ways = || shape.tallies.iter().map(|tally| BigUint::from(tally.ways));
    let last_two: BigUint = ways().map(|ways| ways.pow(2)).sum();
    ways().sum::<BigUint>().pow(shape.parts as u32 - 2) * last_two
}

/// The derivative of a tally's term by each of these words in turn, unless that is 0.
fn differentiate(packing: &Packing, tally: &Tally, words: &[usize]) -> Option<Term> {
    let term = Term {
        powers: tally.bag,
        coefficient: tally.ways,
    };
    words.iter().try_fold(
        term,
        |Term {
             powers,
             coefficient,
         },
         &word| {
            let power = packing.copies(powers, word);
            (power > 0).then(|| Term {
                powers: powers - packing.one(word),
                coefficient: coefficient * power,
            })
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_on_the_count_is_reached_when_every_filling_takes_one_bag() {
        let (parts, tallies) = (5, vec![Tally { bag: 1, ways: 3 }]);
        assert_eq!(most_fillings(&Shape { parts, tallies }), 243_u8.into());
    }

    #[test]
    fn p_may_reach_2_to_the_25_so_that_its_square_is_exact() {
        // Eight copies of one word make the points -4 to 4, where x^8 reaches 2^16.
        let packing = Packing::new([8]);
        let (parts, tallies, powers) = (3, Vec::new(), 8);
        let shape = Shape { parts, tallies };
        let with = |coefficient| Differences {
            packing: &packing,
            shape: &shape,
            axes: axis::lay_out(&packing, 8, &[]),
            polynomials: vec![
                vec![Term {
                    powers,
                    coefficient,
                }],
                Vec::new(),
            ],
            derivatives: [0, 1, 1, 1, 1, 1, 1, 1],
            scale: 1,
        };
        assert!(with(512).fits());
        assert!(!with(513).fits());
    }
}
