//! Grades each known fault and fair variant, and holds it to what `faults.toml` says of it.

use std::time::Duration;

use rayon::prelude::*;

use super::faults::{Change, KnownPrograms};
use super::results::{Audit, FaultResult, HuntResult};
use super::shortfall::{lost_points, no_score};
use crate::grade::{CaseResult, GradeError, Grader, Report, Verdict};
use crate::hunt::{Hunter, Oracle};
use crate::submission::{Build, Choices, Program};
use crate::text::count;

pub struct ChangeChecker<'a> {
    pub known: &'a KnownPrograms,
    pub grader: &'a Grader<'a>,
    /// The same without the cases under valgrind.
    pub quick: &'a Grader<'a>,
    /// Also hunt each behavioural fault, for this long.
    pub hunt: Option<(&'a Oracle<'a>, Duration)>,
}

impl ChangeChecker<'_> {
    fn grade_change(&self, change: &Change) -> Result<(Build, Report), GradeError> {
        let grader = if change.note { self.grader } else { self.quick };
        let build = self.known.build(change, grader)?;
        let report =
            grader.grade_build(&format!("`{}`", change.name), &build, &Choices::default())?;
        Ok((build, report))
    }

    fn grade_changes(&self, changes: &[&Change]) -> Result<Vec<(Build, Report)>, GradeError> {
        changes
            .par_iter()
            .with_max_len(1)
            .map(|change| self.grade_change(change))
            .collect()
    }

    /// Returns those that keep full marks.
    pub fn check_variants(&self, audit: &mut Audit) -> Result<Vec<Program>, GradeError> {
        let graded = self.grade_changes(&self.known.selected(&self.known.variants))?;
        let lost = graded.iter().filter_map(|(_, report)| lost_points(report));
        let problems: Vec<_> = lost
            .map(|problem| format!("the fair variant {problem}"))
            .collect();
        if problems.is_empty() && !graded.is_empty() {
            audit.confirmed.push(format!(
                "Full marks are kept by {}.",
                count(graded.len(), "fair variant")
            ));
        }
        audit.problems.extend(problems);
        let fair = graded
            .into_iter()
            .filter(|(_, report)| report.is_full_marks());
        Ok(fair
            .filter_map(|(build, _)| build.into_program().ok())
            .collect())
    }

    pub fn check_faults(&self, audit: &mut Audit) -> Result<(), GradeError> {
        let faults = self.known.selected(&self.known.faults);
        for (fault, (build, report)) in faults.iter().zip(self.grade_changes(&faults)?) {
            let catches =
                |case: &&CaseResult| case.verdict.is_failure() && (case.scored || fault.note);
            let mut cases: Vec<_> = report.cases.iter().filter(catches).collect();
            let blames = |case: &CaseResult| case.blamed() == Some(&fault.clause);
            cases.sort_by_key(|case| !blames(case));
            let was_skipped = |case: &CaseResult| case.verdict == Verdict::Skipped && blames(case);
            let (name, clause) = (&fault.name, &fault.clause);
            match (no_score(&report), cases.first()) {
                (Some(problem), _) => audit.problems.push(format!("the fault {problem}")),
                (_, Some(first)) if blames(first) => {}
                _ if fault.note && report.cases.iter().any(was_skipped) => {
                    audit.skipped.push(format!("The fault `{name}` needs a case that was skipped here."));
                    continue;
                }
                (_, None) => audit.problems.push(format!("the fault `{name}` survives: it loses no points")),
                (_, Some(first)) => audit.problems.push(format!(
                    "the fault `{name}` is not blamed on `{clause}`, but on others such as `{}` in {}",
                    first.blamed().unwrap_or_default(),
                    first.name
                )),
            }
            let hundredths = |points: f64| (points * 100.0).round() / 100.0;
            let cost = report
                .outcome
                .score()
                .map(|score| hundredths(report.max_score - score));
            let max_cost = fault.max_cost.map(|points| points.0);
            if let Some((cost, most)) = cost.zip(max_cost).filter(|(cost, most)| cost > most) {
                audit.problems.push(format!(
                    "the fault `{name}` costs {cost:.2} of {} points, and may cost at most {most}",
                    report.max_score
                ));
            }
            audit.faults.push(FaultResult {
                name: name.clone(),
                clause: clause.clone(),
                cost,
                max_cost,
                cases: cases.iter().map(|case| case.name.clone()).collect(),
                hunt: self.hunt_fault(fault, &build)?,
            });
        }
        Ok(())
    }

    fn hunt_fault(&self, fault: &Change, build: &Build) -> Result<Option<HuntResult>, GradeError> {
        let wanted = self.hunt.filter(|_| fault.behavioural && !fault.note);
        let (Some((oracle, time)), Build::Built { program, .. }) = (wanted, build) else {
            return Ok(None);
        };
        let grader = self.quick;
        let hunt = Hunter {
            grader,
            oracle,
            program,
        }
        .hunt(grader.options.seed, time)?;
        Ok(Some(HuntResult {
            seconds: hunt.searched.as_secs_f64(),
            lines: hunt.found.map(|found| {
                found
                    .input
                    .stdin
                    .split_inclusive(|&byte| byte == b'\n')
                    .count()
            }),
        }))
    }
}
