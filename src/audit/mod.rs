//! Checks a suite itself: against its spec, its reference, and programs known to be right or wrong.

mod auditor;
mod changes;
mod faults;
mod kattis;
mod matcher;
mod mutants;
mod results;
mod shortfall;

pub use auditor::{Auditor, Programs};
pub use faults::KnownPrograms;
pub use kattis::accepted;
pub use matcher::FaultMatcher;
pub use mutants::{Fate, Mutant, MutantOptions, Mutants, has_source};
pub use results::{Audit, FaultResult};
