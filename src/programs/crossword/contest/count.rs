//! A number of fillings, kept as its remainders by three moduli: three machine words, with no
//! carries, in which dividing by a small number is one more multiplication.
//!
//! The remainders fix the count. The words across fix a filling, and so do the words down. One of
//! the two directions has at most 30 runs, so no puzzle has more than 60 * 59 * ... * 31 < 2^165
//! fillings, and the moduli multiply to nearly 2^173.

use std::array;
use std::ops::{AddAssign, Mul};

use num_bigint::BigUint;

/// The moduli are 2^n - 1 for these primes, so they share no factor and have none below 2n.
const BITS: [u32; 3] = [53, 59, 61];

fn modulus(lane: usize) -> u64 {
    (1 << BITS[lane]) - 1
}

/// Reduces a number below twice the modulus.
fn wrap(lane: usize, value: u64) -> u64 {
    value.min(value.wrapping_sub(modulus(lane)))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Count([u64; 3]);

impl Count {
    pub const ZERO: Self = Self([0; 3]);
    pub const ONE: Self = Self([1; 3]);

    /// What to multiply by, to divide by a number from 1 to 60.
    pub fn reciprocal(divisor: u64) -> Self {
        Self(array::from_fn(|lane| {
            let ones = (0..divisor).map(|times| u128::from(modulus(lane)) * u128::from(times) + 1);
            let multiple = ones.into_iter().find(|one| one % u128::from(divisor) == 0);
            (multiple.expect("the modulus has no small factor") / u128::from(divisor)) as u64
        }))
    }
}

impl From<u64> for Count {
    fn from(value: u64) -> Self {
        Self(array::from_fn(|lane| value % modulus(lane)))
    }
}

impl AddAssign for Count {
    fn add_assign(&mut self, other: Self) {
        self.0 = array::from_fn(|lane| wrap(lane, self.0[lane] + other.0[lane]));
    }
}

impl Mul for Count {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(array::from_fn(|lane| {
            // 2^n leaves 1, so the product's high bits are added to its low ones.
            let product = u128::from(self.0[lane]) * u128::from(other.0[lane]);
            wrap(
                lane,
                (product as u64 & modulus(lane)) + (product >> BITS[lane]) as u64,
            )
        }))
    }
}

impl From<Count> for BigUint {
    fn from(count: Count) -> Self {
        match count.0 {
            [first, second, third] if first == second && second == third => first.into(),
            lanes => from_remainders(&[0, 1, 2].map(|lane| (lanes[lane].into(), modulus(lane)))),
        }
    }
}

/// The least number congruent to each value by its modulus (the Chinese remainder theorem).
pub fn from_remainders(values: &[(BigUint, u64)]) -> BigUint {
    let all: BigUint = values.iter().map(|&(_, modulus)| modulus).product();
    let share = |&(ref value, modulus): &(BigUint, u64)| {
        let others = &all / modulus;
        others
            .modinv(&modulus.into())
            .expect("the moduli share no factor")
            * others
            * value
    };
    values.iter().map(share).sum::<BigUint>() % &all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_up_to_the_largest_possible_are_exact() {
        let (mut count, mut expected) = (Count::ONE, BigUint::from(1u8));
        for factor in 31..=60 {
            count += count * (factor - 1).into();
            expected *= factor;
            assert_eq!(BigUint::from(count), expected);
        }
        assert_eq!(expected.bits(), 165);
    }

    #[test]
    fn every_number_of_copies_has_a_reciprocal() {
        for divisor in 1..=60 {
            assert_eq!(Count::reciprocal(divisor) * divisor.into(), Count::ONE);
        }
    }

    #[test]
    fn a_count_that_two_moduli_take_for_zero_is_not_zero() {
        for (a, b) in [(0, 1), (1, 2)] {
            let count = Count::from(modulus(a)) * modulus(b).into();
            assert_eq!(BigUint::from(count), BigUint::from(modulus(a)) * modulus(b));
        }
    }
}
