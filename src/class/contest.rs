//! Times a submission on the suite's contest group.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::grade::{GradeError, Grader};
use crate::submission::Choices;

pub const GROUP: &str = "contest";
const TRIES: usize = 3;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Timing {
    pub passed: usize,
    pub cases: usize,
    /// The sum, over the cases passed, of each one's best time.
    pub cpu_ms: f64,
}

impl Timing {
    /// The better one comes first.
    pub fn order(&self, other: &Self) -> Ordering {
        let by_cases = other.passed.cmp(&self.passed);
        by_cases.then(self.cpu_ms.total_cmp(&other.cpu_ms))
    }
}

/// `grader` selects the contest. The caller sees to it that nothing else is running.
pub fn enter(grader: &Grader, folder: &Path, choices: &Choices) -> Result<Timing, GradeError> {
    let build = grader.build(folder, choices)?;
    let mut best = BTreeMap::<String, f64>::new();
    let mut cases = 0;
    for _ in 0..TRIES {
        let mut report = grader.grade_build(GROUP, &build, choices)?;
        if let Some(why) = report.outcome.unjudged() {
            return Err(why.clone().into());
        }
        report.cases.retain(|case| case.group == GROUP);
        cases = report.cases.len();
        for case in report.cases.into_iter().filter(|case| case.passed()) {
            let time = best.entry(case.name).or_insert(case.cpu_ms);
            *time = time.min(case.cpu_ms);
        }
    }
    let total = best.values().fold(0.0, |sum, time| sum + time);
    Ok(Timing {
        passed: best.len(),
        cases,
        cpu_ms: (total * 10.0).round() / 10.0,
    })
}
