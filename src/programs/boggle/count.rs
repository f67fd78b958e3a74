//! The numbers that paths are counted in: a fast one that may overflow, and an exact one.

use num_bigint::BigUint;

/// A number of paths. The default is zero.
pub trait Count: Clone + Default + PartialEq + From<u8> {
    fn add(&mut self, other: &Self);
}

/// Sticks at `u64::MAX`. Counts are only ever added, so any result below that is exact.
impl Count for u64 {
    fn add(&mut self, other: &Self) {
        *self = self.saturating_add(*other);
    }
}

impl Count for BigUint {
    fn add(&mut self, other: &Self) {
        *self += other;
    }
}
