//! Adds up `weight * P^(k-3) * bracket` over billions of points, exactly.
//!
//! The terms pass 200 bits, so the sum is taken modulo a few numbers of 50 bits. It is done in
//! floating point, where processors multiply fastest, and nothing is ever rounded away: every value
//! is an integer below 2^53, and a fused multiply-add gives back what a product lost.

use multiversion::multiversion;
use num_bigint::{BigInt, BigUint};

use super::super::count::from_remainders;
use super::vector::{LANES, Vector};

/// No modulus, weight or exact product may pass this.
const LIMIT: f64 = (1u64 << 50) as f64;
/// Floats of this size have no bits for a fraction, so adding it rounds to an integer.
const ROUNDER: f64 = (3u64 << 51) as f64;

type Floats = [f64; LANES];

/// Whether the sum is exact when the derivatives and the weights are no larger than this.
pub fn is_exact(k: f64, largest: [f64; 8], heaviest: f64) -> bool {
    let Factors { p, by_p, by_u, .. } = Factors::new(k, largest);
    [p * p, by_p, by_u, heaviest]
        .iter()
        .all(|&size| size <= LIMIT)
}

/// The bracket at one point is `p * by_p + u * by_u`. All four are small enough to be exact.
struct Factors {
    p: f64,
    by_p: f64,
    u: f64,
    by_u: f64,
}

impl Factors {
    #[inline(always)]
    fn new(k: f64, [p, u, v, uv, w, uw, vw, uvw]: [f64; 8]) -> Self {
        let by_p = p.mul_add(uvw, (k - 1.0) * u.mul_add(vw, v.mul_add(uw, w * uv)));
        Self {
            p,
            by_p,
            u,
            by_u: (k - 1.0) * (k - 2.0) * v * w,
        }
    }
}

pub struct Sum {
    parts: u32,
    /// Which polynomial is P, P_u, P_v, P_uv, P_w, P_uw, P_vw and P_uvw.
    derivatives: [usize; 8],
    /// What the sum is divided by.
    scale: BigUint,
    remainders: Vec<Remainder>,
}

/// The sum by one modulus.
struct Remainder {
    modulus: Modulus,
    /// The sums of the batch in hand, not yet weighted by lane.
    lanes: Floats,
    total: BigInt,
}

impl Sum {
    /// Chooses moduli that can divide by `scale`, enough of them to tell a result up to `bound`.
    pub fn new(parts: u32, derivatives: [usize; 8], scale: BigUint, bound: &BigUint) -> Self {
        let mut remainders = Vec::new();
        let (mut product, mut modulus) = (BigUint::from(1u8), LIMIT as u64);
        while product <= *bound {
            modulus -= 1;
            if (&scale * &product).modinv(&modulus.into()).is_some() {
                product *= modulus;
                remainders.push(Remainder {
                    modulus: Modulus::new(modulus),
                    lanes: [0.0; LANES],
                    total: BigInt::ZERO,
                });
            }
        }
        Self {
            parts,
            derivatives,
            scale,
            remainders,
        }
    }

    /// Adds a point in each lane, given the polynomials' values there.
    pub fn add(&mut self, values: &[Vector], weight: i64) {
        add(self, values, weight as f64);
    }

    /// Ends a batch, in which each lane had a weight of its own.
    pub fn weigh_lanes(&mut self, weights: impl Iterator<Item = i64> + Clone) {
        for Remainder { lanes, total, .. } in &mut self.remainders {
            let weighted = lanes
                .iter()
                .zip(weights.clone())
                .map(|(&sum, weight)| sum as i128 * i128::from(weight));
            *total += weighted.sum::<i128>();
            *lanes = [0.0; LANES];
        }
    }

    /// The sum times k, divided by the scale.
    pub fn result(self) -> BigUint {
        let divide = |remainder: &Remainder| {
            let modulus = remainder.modulus.value as u64;
            let inverse = self
                .scale
                .modinv(&modulus.into())
                .expect("the modulus was chosen so");
            let positive = &remainder.total % modulus + modulus;
            (positive.magnitude() * self.parts * inverse, modulus)
        };
        from_remainders(&self.remainders.iter().map(divide).collect::<Vec<_>>())
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn add(sum: &mut Sum, values: &[Vector], weight: f64) {
    let (k, exponent) = (f64::from(sum.parts), sum.parts - 3);
    let mut derivatives = [&values[0]; 8];
    for (derivative, which) in derivatives.iter_mut().zip(sum.derivatives) {
        *derivative = &values[which];
    }
    let [mut p, mut by_p, mut u, mut by_u] = [[0.0; LANES]; 4];
    for i in 0..LANES {
        let at = Factors::new(k, derivatives.map(|derivative| derivative.0[i].into()));
        (p[i], by_p[i], u[i], by_u[i]) = (at.p, at.by_p, at.u, at.by_u);
    }
    for Remainder { modulus, lanes, .. } in &mut sum.remainders {
        let (mut term, mut power) = ([0.0; LANES], [0.0; LANES]);
        let modulus = *modulus;
        for i in 0..LANES {
            term[i] = modulus.multiply(p[i], by_p[i]) + modulus.multiply(u[i], by_u[i]);
            power[i] = p[i] * p[i];
        }
        // Raising to the power by squaring, of which the first needed no reduction.
        if exponent & 1 == 1 {
            term = modulus.multiply_lanes(&term, &p);
        }
        for bit in 1..u32::BITS - exponent.leading_zeros() {
            if bit > 1 {
                power = modulus.multiply_lanes(&power, &power);
            }
            if exponent >> bit & 1 == 1 {
                term = modulus.multiply_lanes(&term, &power);
            }
        }
        for (lane, term) in lanes.iter_mut().zip(term) {
            *lane = modulus.multiply_add(term, weight, *lane);
        }
    }
}

/// Its methods are inlined, so that they are compiled for their caller's instruction set.
#[derive(Clone, Copy)]
struct Modulus {
    value: f64,
    inverse: f64,
}

impl Modulus {
    fn new(value: u64) -> Self {
        Self {
            value: value as f64,
            inverse: (value as f64).recip(),
        }
    }

    /// A number congruent to `a * b + c`, and smaller than the modulus in size.
    #[inline(always)]
    fn multiply_add(self, a: f64, b: f64, c: f64) -> f64 {
        let high = a * b;
        let low = a.mul_add(b, -high);
        let quotient = (high + c).mul_add(self.inverse, ROUNDER) - ROUNDER;
        (-quotient).mul_add(self.value, high) + (low + c)
    }

    #[inline(always)]
    fn multiply(self, a: f64, b: f64) -> f64 {
        // The compiler can drop an addition of -0, though not of 0.
        self.multiply_add(a, b, -0.0)
    }

    #[inline(always)]
    fn multiply_lanes(self, a: &Floats, b: &Floats) -> Floats {
        let mut products = *a;
        for (product, b) in products.iter_mut().zip(b) {
            *product = self.multiply(*product, *b);
        }
        products
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_of_the_largest_operands_are_exact_and_stay_small() {
        let modulus = LIMIT as i128 - 27;
        let operands = [
            0,
            1,
            modulus / 3,
            modulus / 2,
            modulus - 12_345,
            modulus - 1,
            LIMIT as i128,
        ];
        let operands = || operands.iter().flat_map(|&operand| [operand, -operand]);
        for (a, b) in operands().flat_map(|a| operands().map(move |b| (a, b))) {
            for c in operands() {
                let found = Modulus::new(modulus as u64).multiply_add(a as f64, b as f64, c as f64);
                assert_eq!((a * b + c - found as i128) % modulus, 0, "{a} * {b} + {c}");
                assert!(found.abs() < modulus as f64, "{a} * {b} + {c}");
            }
        }
    }

    #[test]
    fn each_number_that_would_be_rounded_is_refused() {
        let (small, large) = (f64::from(1 << 20), f64::from(i32::MAX));
        assert!(is_exact(7.0, [small; 8], LIMIT));
        assert!(!is_exact(7.0, [small; 8], 2.0 * LIMIT));
        for which in 0..8 {
            let mut largest = [small; 8];
            largest[which] = large;
            assert!(!is_exact(7.0, largest, 1.0), "derivative {which}");
        }
    }
}
