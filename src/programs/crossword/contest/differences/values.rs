//! Evaluates polynomials at every point of a grid, for a few additions a point.
//!
//! Substituting a number for one variable leaves polynomials with fewer terms, which serve all the
//! points that share that number (Yates's method). The first few axes are not walked but spread
//! over lanes, so that every operation is done on a whole vector.
//!
//! The arithmetic wraps. That is exact, as the caller has checked that the values fit.

use multiversion::multiversion;
use rustc_hash::FxHashMap;

use super::super::bag::{Bag, Packing};
use super::axis::Axis;
use super::sum::Sum;
use super::vector::{LANES, Vector};

/// The axes spread over lanes have this many points, so that few lanes of the last vector idle.
const SPREAD_POINTS: usize = 8 * LANES;

const ZERO: Vector = Vector([0; LANES]);

/// `coefficient * x^powers`.
pub struct Term {
    pub powers: Bag,
    pub coefficient: u64,
}

/// Gives `sum` the polynomials' values at every point of the grid.
pub fn add_up(packing: &Packing, axes: &[Axis], polynomials: &[Vec<Term>], sum: &mut Sum) {
    // Each point of the spread axes: its coordinates and its weight.
    let mut points = vec![(Vec::new(), 1)];
    let (mut spread, mut walked) = (Vec::new(), axes);
    while let [axis, rest @ ..] = walked
        && points.len() < SPREAD_POINTS
    {
        let extend = |(at, weight): &(Vec<i32>, i64)| {
            let further = |&(x, factor): &(i32, i64)| ([at, &[x][..]].concat(), weight * factor);
            axis.points.iter().map(further).collect::<Vec<_>>()
        };
        points = points.iter().flat_map(extend).collect();
        spread.push(axis.word);
        walked = rest;
    }

    let (mut stages, slots, size) = plan(packing, walked, polynomials);
    for batch in points.chunks(LANES) {
        let mut coordinates = vec![ZERO; spread.len()];
        for (lane, (at, _)) in batch.iter().enumerate() {
            for (coordinate, &x) in coordinates.iter_mut().zip(at) {
                coordinate.0[lane] = x;
            }
        }
        let mut coefficients = vec![ZERO; size];
        for (term, &slot) in polynomials.iter().flatten().zip(&slots) {
            let powers = spread.iter().map(|&word| packing.copies(term.powers, word));
            add_term(
                &mut coefficients[slot],
                term.coefficient as i32,
                &coordinates,
                powers,
            );
        }
        walk(&mut stages, &coefficients, 1, sum);
        sum.weigh_lanes(batch.iter().map(|&(_, weight)| weight));
    }
}

/// The substitution of one variable.
struct Stage {
    /// One for each point from 0 up.
    substitutions: Vec<Substitution>,
    /// The coefficients afterwards, for x and for -x.
    results: [Vec<Vector>; 2],
}

/// Putting in x and -x, which share their products.
struct Substitution {
    x: i32,
    /// The weight of x and, unless it is 0, of -x.
    weights: Vec<i64>,
    /// For each term afterwards, the terms that merge into it with even and with odd powers of x.
    sources: Vec<[Vec<Source>; 2]>,
}

/// The slot of a term, and the power of x that it is multiplied by.
type Source = (u32, i32);

impl Stage {
    /// A stage that leaves `size` terms, with no sources yet.
    fn new(axis: &Axis, size: usize) -> Self {
        let substitution = |x: i32| {
            let pair = axis.points.iter().rev().filter(|point| point.0.abs() == x);
            let weights = pair.map(|&(_, weight)| weight).collect();
            let sources = vec![Default::default(); size];
            Substitution {
                x,
                weights,
                sources,
            }
        };
        let from_zero = axis.points.iter().map(|point| point.0).filter(|&x| x >= 0);
        Self {
            substitutions: from_zero.map(substitution).collect(),
            results: [vec![ZERO; size], vec![ZERO; size]],
        }
    }

    /// Merges the term in slot `from`, which has this power of the variable, into slot `to`.
    fn connect(&mut self, from: usize, power: u32, to: usize) {
        for Substitution { x, sources, .. } in &mut self.substitutions {
            let factor = x.wrapping_pow(power);
            if factor != 0 {
                sources[to][power as usize % 2].push((from as u32, factor));
            }
        }
    }
}

/// Numbers the terms at every stage, from the last back. Returns the stages, the slot of each
/// given term before the first stage, and the number of such slots.
fn plan(
    packing: &Packing,
    axes: &[Axis],
    polynomials: &[Vec<Term>],
) -> (Vec<Stage>, Vec<usize>, usize) {
    let mut slots = Vec::new();
    for (slot, terms) in polynomials.iter().enumerate() {
        slots.resize(slots.len() + terms.len(), slot);
    }
    let mut size = polynomials.len();
    let mut stages = Vec::new();
    for axis in axes.iter().rev() {
        let mut stage = Stage::new(axis, size);
        let mut numbers = FxHashMap::default();
        for (term, slot) in polynomials.iter().flatten().zip(&mut slots) {
            let power = packing.copies(term.powers, axis.word) as u32;
            let fresh = numbers.len();
            *slot = *numbers.entry((*slot, power)).or_insert_with(|| {
                stage.connect(fresh, power, *slot);
                fresh
            });
        }
        stages.push(stage);
        size = numbers.len();
    }
    stages.reverse();
    (stages, slots, size)
}

fn walk(stages: &mut [Stage], coefficients: &[Vector], weight: i64, sum: &mut Sum) {
    let [stage, later @ ..] = stages else {
        return sum.add(coefficients, weight);
    };
    for substitution in &stage.substitutions {
        substitute(coefficients, &substitution.sources, &mut stage.results);
        for (result, factor) in stage.results.iter().zip(&substitution.weights) {
            walk(later, result, weight * factor, sum);
        }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn add_term(
    sum: &mut Vector,
    coefficient: i32,
    coordinates: &[Vector],
    powers: impl Iterator<Item = u64>,
) {
    let mut product = [coefficient; LANES];
    for (coordinate, power) in coordinates.iter().zip(powers) {
        for _ in 0..power {
            for (product, x) in product.iter_mut().zip(&coordinate.0) {
                *product = product.wrapping_mul(*x);
            }
        }
    }
    for (sum, product) in sum.0.iter_mut().zip(product) {
        *sum = sum.wrapping_add(product);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn substitute(
    coefficients: &[Vector],
    sources: &[[Vec<Source>; 2]],
    results: &mut [Vec<Vector>; 2],
) {
    let [at_x, at_minus_x] = results;
    for (([even, odd], at_x), at_minus_x) in sources.iter().zip(at_x).zip(at_minus_x) {
        let (even, odd) = (combine(coefficients, even), combine(coefficients, odd));
        for lane in 0..LANES {
            at_x.0[lane] = even[lane].wrapping_add(odd[lane]);
            at_minus_x.0[lane] = even[lane].wrapping_sub(odd[lane]);
        }
    }
}

/// Inlined, so that it is compiled for its caller's instruction set.
#[inline(always)]
fn combine(coefficients: &[Vector], sources: &[Source]) -> [i32; LANES] {
    let mut sums = [0i32; LANES];
    for &(slot, factor) in sources {
        for (sum, coefficient) in sums.iter_mut().zip(&coefficients[slot as usize].0) {
            *sum = sum.wrapping_add(coefficient.wrapping_mul(factor));
        }
    }
    sums
}
