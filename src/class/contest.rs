//! Times a submission on the suite's contest group.

use std::cmp::Ordering;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::grade::{Finding, GradeError, Grader};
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
    let report = grader.grade_build(GROUP, &build, choices)?;
    if let Some(why) = report.outcome.unjudged() {
        return Err(why.clone().into());
    }
    let program = build.into_program().ok();
    let results = grader.cases().zip(&report.cases);
    let (mut cases, mut best) = (0, Vec::new());
    for (case, result) in results.filter(|(_, result)| result.group == GROUP) {
        cases += 1;
        // Only a pass is timed again. Repeating a time-out would cost its whole limit each time.
        let (true, Some(program)) = (result.passed(), &program) else {
            continue;
        };
        let mut fastest = result.cpu_ms;
        for _ in 1..TRIES {
            let again = grader.run_case(program, case)?;
            if again.findings.iter().any(Finding::passed) {
                fastest = fastest.min(again.seen.usage.cpu.as_secs_f64() * 1000.0);
            }
        }
        best.push(fastest);
    }
    let total = best.iter().fold(0.0, |sum, time| sum + time);
    Ok(Timing {
        passed: best.len(),
        cases,
        cpu_ms: (total * 10.0).round() / 10.0,
    })
}
