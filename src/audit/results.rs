//! What an audit found.

use serde::Serialize;

use super::kattis::SubmissionResult;
use super::mutants::Mutants;

/// Serialised, this is the body of the JSON report.
#[derive(Default, Serialize)]
pub struct Audit {
    /// What was found to hold, a sentence each.
    pub confirmed: Vec<String>,
    /// What this run could not check.
    pub skipped: Vec<String>,
    /// What is worth knowing, and is no failure.
    pub notes: Vec<String>,
    /// An audit is clean when this is empty.
    pub problems: Vec<String>,
    /// Stated clauses whose cases no known fault puts to the test.
    pub clauses_without_fault: Vec<String>,
    pub faults: Vec<FaultResult>,
    /// A Kattis package's own.
    pub submissions: Vec<SubmissionResult>,
    #[serde(skip)]
    pub mutants: Option<Mutants>,
}

/// How the suite did against one known fault.
#[derive(Serialize)]
pub struct FaultResult {
    pub name: String,
    pub clause: String,
    /// The points that it loses. `None` if it is unjudged, or was stopped at its first failure.
    pub cost: Option<f64>,
    pub max_cost: Option<f64>,
    /// The cases that caught it, those that blame its clause first.
    pub cases: Vec<String>,
    pub hunt: Option<HuntResult>,
}

/// How `hunt` did against one known fault, with no golden to help it.
#[derive(Serialize)]
pub struct HuntResult {
    pub seconds: f64,
    /// The lines of stdin in the shrunk counterexample, if one was found.
    pub lines: Option<usize>,
}
