//! A test of GitHub Classroom's, whichever file it was written in.

use crate::suite::compare::Compare;
use crate::suite::error::Place;

pub struct Test {
    pub name: String,
    pub place: Place,
    pub setup: String,
    pub minutes: f64,
    pub points: Option<f64>,
    pub kind: Kind,
}

pub enum Kind {
    /// Passes if it exits 0, and prints what `output` asks for.
    Command {
        run: String,
        input: String,
        output: Option<(Compare, String)>,
    },
    /// Runs pytest on every `*_test.py`, and splits the points over the tests.
    Pytest,
}

pub fn comparison(name: &str) -> Option<Compare> {
    match name {
        "exact" => Some(Compare::Trimmed),
        "included" | "contains" => Some(Compare::Contains),
        "regex" => Some(Compare::Regex),
        _ => None,
    }
}
