//! The one entry to the readers of sanitizer reports and tracebacks.

use super::fault::Fault;
use super::{sanitizer, traceback};
use crate::text;

/// Reports come last, so only this much of the end of a stream is read.
const MOST_BYTES: usize = 2 << 20;

/// The faults that a program's output reports, in the order in which they happened.
pub fn faults(output: &[u8]) -> Vec<Fault> {
    let text = text::decode(&output[output.len().saturating_sub(MOST_BYTES)..]);
    let lines: Vec<_> = text.lines().collect();
    let mut faults = sanitizer::faults(&lines);
    faults.extend(traceback::fault(&lines));
    faults
}
