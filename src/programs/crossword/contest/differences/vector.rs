//! The unit in which values are computed and summed.

/// With fewer, the compiler unrolls the loops over lanes and no longer vectorises them.
pub const LANES: usize = 64;

/// A number at each of `LANES` points.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Vector(pub [i32; LANES]);
