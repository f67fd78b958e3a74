//! Checks a suite itself: against its spec, its reference, and programs known to be right or wrong.

mod faults;
mod trial;

use std::time::Duration;

pub use faults::Known;
pub use trial::Auditor;

#[derive(Debug, Default)]
pub struct Audit {
    /// What was found to hold, a sentence each.
    pub confirmed: Vec<String>,
    /// What this run could not check.
    pub skipped: Vec<String>,
    pub faults: Vec<Caught>,
    /// An audit is clean when this is empty.
    pub problems: Vec<String>,
}

/// How the suite did against one known fault.
#[derive(Debug)]
pub struct Caught {
    pub fault: String,
    pub clause: String,
    pub points_lost: f64,
    /// The cases that caught it, those that blame its clause first.
    pub cases: Vec<String>,
    pub hunted: Option<Hunted>,
}

/// How `hunt` did against one known fault, with no golden to help it.
#[derive(Debug)]
pub struct Hunted {
    pub searched: Duration,
    /// The lines of stdin in the shrunk counterexample, if one was found.
    pub lines: Option<usize>,
}
