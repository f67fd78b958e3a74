//! The grid of points: for each word, where its variable is sampled and with what weights.

use std::cmp::Reverse;

use num_bigint::{BigInt, BigUint};

use super::super::bag::{Bag, Packing, Set, members};

/// A finite difference in one word's variable. Its points are the integers nearest 0, so that the
/// polynomial's values stay small.
pub struct Axis {
    pub word: usize,
    order: u32,
    /// Each point and its weight, in increasing order.
    pub points: Vec<(i32, i64)>,
}

impl Axis {
    /// Order 2n has the points -n to n, weighted by binomials of alternating sign. Order 2n - 1 has
    /// the same weights times `point / n`, so it does without 0.
    fn new(word: usize, order: u32) -> Self {
        let n = i128::from(order.div_ceil(2));
        let mut binomial = 1;
        let mut points = Vec::new();
        for point in -n..=n {
            let weight = if order.is_multiple_of(2) {
                binomial
            } else {
                binomial * point / n
            };
            if weight != 0 {
                points.push((point as i32, weight as i64));
            }
            binomial = binomial * (point - n) / (n + point + 1);
        }
        Self {
            word,
            order,
            points,
        }
    }

    /// Lets each positive point stand for its mirror image too.
    fn fold(&mut self) {
        self.points.retain(|&(point, _)| point >= 0);
        self.points
            .iter_mut()
            .filter(|(point, _)| *point > 0)
            .for_each(|(_, weight)| *weight *= 2);
    }

    fn is_folded(&self) -> bool {
        self.points[0].0 >= 0
    }

    /// How large `x^power` gets.
    pub fn largest_power(&self, power: u64) -> f64 {
        f64::from(self.order.div_ceil(2)).powi(power as i32)
    }

    pub fn heaviest(&self) -> i64 {
        self.points
            .iter()
            .map(|(_, weight)| weight.abs())
            .max()
            .unwrap_or(0)
    }

    /// What the difference makes of `x^order`.
    pub fn scale(&self) -> BigUint {
        let terms = self
            .points
            .iter()
            .map(|&(x, weight)| BigInt::from(x).pow(self.order) * weight);
        terms.sum::<BigInt>().into_parts().1
    }
}

/// An axis for each word of the bag: the folded ones first, then from short to long.
///
/// A filling has each letter twice, across and down. So negating the variables of one letter's
/// `odd_words` changes no term of the sum, and nor does negating all. Each independent symmetry of
/// this kind folds one axis in half.
pub fn lay_out(packing: &Packing, bag: Bag, odd_words: &[Set]) -> Vec<Axis> {
    let words = packing.kinds(bag);
    let axis = |word| Axis::new(word, packing.copies(bag, word) as u32);
    let mut axes: Vec<_> = members(words).map(axis).collect();
    // The point 0 is its own image, so axes without it fold best.
    axes.sort_by_key(|axis| (axis.order.is_multiple_of(2), Reverse(axis.order)));
    let mut symmetries = [odd_words, &[words]].concat();
    for axis in &mut axes {
        let negates_axis = |symmetry: &Set| symmetry >> axis.word & 1 == 1;
        if let Some(used) = symmetries.iter().copied().find(negates_axis) {
            // Gaussian elimination: the symmetries that remain leave this axis alone.
            symmetries
                .iter_mut()
                .filter(|other| negates_axis(other))
                .for_each(|other| *other ^= used);
            axis.fold();
        }
    }
    axes.sort_by_key(|axis| (!axis.is_folded(), axis.order));
    axes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_removes_every_lower_power() {
        for order in 1..=57 {
            let axis = Axis::new(0, order);
            assert_eq!(axis.points.len(), order as usize + 1);
            assert_ne!(axis.scale(), BigUint::ZERO);
            let below = Axis {
                order: order - 1,
                ..axis
            };
            assert_eq!(below.scale(), BigUint::ZERO);
        }
    }

    #[test]
    fn the_heaviest_weight_is_the_middle_binomial() {
        assert_eq!(Axis::new(0, 6).heaviest(), 20);
    }

    #[test]
    fn each_independent_symmetry_halves_the_grid() {
        let copies = [2, 3, 4, 5];
        let packing = Packing::new(copies);
        let bag = (0..4).map(|word| packing.one(word) * copies[word]).sum();
        let lengths = |odd_words| {
            let axes = lay_out(&packing, bag, odd_words);
            axes.iter()
                .map(|axis| axis.points.len())
                .collect::<Vec<_>>()
        };
        assert_eq!(lengths(&[]), [3, 3, 4, 5]);
        assert_eq!(lengths(&[0b1010, 0b1010]), [3, 3, 3, 4]);
        assert_eq!(lengths(&[0b0011, 0b1100]), [2, 3, 3, 5]);
    }
}
