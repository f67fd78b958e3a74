//! Grades the reference, the solution and each change to it, and says what came out wrong.

use std::time::Duration;

use rayon::prelude::*;

use super::faults::Change;
use super::{Audit, FaultResult, HuntResult, KnownPrograms};
use crate::grade::{CaseResult, GradeError, Grader, Report, Verdict};
use crate::hunt::{Hunter, Oracle};
use crate::submission::{Build, Choices, Program, Staged};
use crate::suite::Standing;
use crate::text::count;

/// The shares of a limit past which a correct solution is too near it for a slower machine.
const NEAR_CPU: f64 = 1.0 / 3.0;
const NEAR_MEMORY: f64 = 0.75;

pub struct Auditor<'a> {
    pub grader: &'a Grader<'a>,
    /// The same without the cases under valgrind, which are slow and cannot change a score.
    pub quick: &'a Grader<'a>,
    /// Also hunt each behavioural fault, for this long.
    pub hunt: Option<(&'a Oracle<'a>, Duration)>,
}

impl Auditor<'_> {
    pub fn run(
        &self,
        reference: Option<Program>,
        known: Option<&KnownPrograms>,
    ) -> Result<Audit, GradeError> {
        let mut audit = Audit::default();
        self.check_citations(&mut audit);
        // Nothing can be graded with a suite that has flaws.
        if !self.grader.suite.flaws.is_empty() {
            return Ok(audit);
        }
        audit.clauses_without_fault = self.clauses_without_fault(known);
        match reference {
            Some(program) => self.check_reference(program, &mut audit)?,
            None => audit
                .skipped
                .push("The suite names no reference to check its goldens against.".into()),
        }
        let Some(known) = known else {
            audit
                .skipped
                .push("No solution or fault was tried: give --submissions DIR.".into());
            return Ok(audit);
        };
        if self.check_solution(known, &mut audit)? {
            self.check_variants(known, &mut audit)?;
            self.check_faults(known, &mut audit)?;
        }
        Ok(audit)
    }

    fn check_citations(&self, audit: &mut Audit) {
        let suite = self.grader.suite;
        audit
            .problems
            .extend(suite.flaws.iter().map(|flaw| flaw.error().to_string()));
        for clause in &suite.clauses {
            let is_cited = suite
                .cases
                .iter()
                .any(|case| case.clauses.contains(&clause.name));
            if !is_cited && !suite.unchecked.contains_key(&clause.name) {
                let error = clause
                    .place
                    .error(format!("no case cites clause `{}`", clause.name));
                let fix = "Add a case, or give the reason under [unchecked] in suite.toml.";
                audit.problems.push(error.fix(fix).to_string());
            }
        }
        if audit.problems.is_empty() {
            let (cases, all) = (count(suite.cases.len(), "case"), suite.clauses.len());
            let cited = count(all - suite.unchecked.len(), "clause");
            let excused = match suite.unchecked.len() {
                0 => String::new(),
                number => format!("; the suite says why it cannot check {number} more"),
            };
            audit
                .confirmed
                .push(format!("{cases}, citing {cited}{excused}."));
        }
    }

    /// A clause that no case of the audit cites is left out, as no fault of it could be caught.
    fn clauses_without_fault(&self, known: Option<&KnownPrograms>) -> Vec<String> {
        let faults = known.map_or(&[][..], |known| &known.faults);
        let clauses = self.grader.suite.clauses.iter();
        clauses
            .filter(|clause| clause.standing == Standing::Stated)
            .map(|clause| clause.name.clone())
            .filter(|name| self.grader.cases().any(|case| case.clauses.contains(name)))
            .filter(|name| faults.iter().all(|fault| fault.clause != *name))
            .collect()
    }

    fn check_reference(&self, program: Program, audit: &mut Audit) -> Result<(), GradeError> {
        let build = Build::Built {
            program: Box::new(program),
            log: String::new(),
        };
        let report = self
            .quick
            .grade_build("the reference", &build, &Choices::default())?;
        let mut problems: Vec<_> = no_score(&report).into_iter().collect();
        let failed = report.cases.iter().filter(|case| !case.passed());
        problems.extend(failed.map(|case| format!("the reference fails {}", describe(case))));
        if problems.is_empty() {
            audit.confirmed.push(format!(
                "The reference passes {}.",
                count(report.cases.len(), "case")
            ));
        }
        audit.problems.extend(problems);
        Ok(())
    }

    /// Says whether the solution earns full marks, without which its changes show nothing.
    fn check_solution(&self, known: &KnownPrograms, audit: &mut Audit) -> Result<bool, GradeError> {
        let mut report = self.grader.grade(&known.solution, &Choices::default())?;
        report.submission = "the correct solution".to_owned();
        if let Some(problem) = lost_points(&report) {
            audit.problems.push(problem);
            return Ok(false);
        }
        let (mut most_cpu, mut most_memory) = (0.0_f64, 0.0_f64);
        for (case, result) in self.grader.cases().zip(&report.cases) {
            if case.memcheck && result.verdict.is_failure() {
                audit
                    .problems
                    .push(format!("the correct solution fails {}", describe(result)));
            }
            if case.memcheck || !result.passed() {
                continue;
            }
            let cpu = result.cpu_ms / 1000.0 / case.limits.cpu.as_secs_f64();
            let memory = result.peak_kib as f64 / case.limits.memory_kib as f64;
            for (share, near, limit) in [(cpu, NEAR_CPU, "CPU"), (memory, NEAR_MEMORY, "memory")] {
                if share > near {
                    let (name, percent) = (&case.name, share * 100.0);
                    let problem = format!(
                        "the correct solution comes near a limit: {percent:.0}% of the {limit} in {name}"
                    );
                    audit.problems.push(problem);
                }
            }
            (most_cpu, most_memory) = (most_cpu.max(cpu), most_memory.max(memory));
        }
        audit.confirmed.push(format!(
            "The correct solution earns all {} points, with at most {:.0}% of a CPU limit and {:.0}% of a memory limit.",
            report.max_score,
            (most_cpu * 100.0).ceil(),
            (most_memory * 100.0).ceil(),
        ));
        Ok(true)
    }

    fn grade_change(
        &self,
        known: &KnownPrograms,
        change: &Change,
    ) -> Result<(Build, Report), GradeError> {
        let grader = if change.note { self.grader } else { self.quick };
        let copy = Staged::new(&known.solution, grader.sandbox)?;
        change.apply(&copy)?;
        let build = grader.build_staged(copy, &Choices::default())?;
        let report =
            grader.grade_build(&format!("`{}`", change.name), &build, &Choices::default())?;
        Ok((build, report))
    }

    fn grade_changes(
        &self,
        known: &KnownPrograms,
        changes: &[&Change],
    ) -> Result<Vec<(Build, Report)>, GradeError> {
        changes
            .par_iter()
            .with_max_len(1)
            .map(|change| self.grade_change(known, change))
            .collect()
    }

    fn check_variants(&self, known: &KnownPrograms, audit: &mut Audit) -> Result<(), GradeError> {
        let graded = self.grade_changes(known, &known.selected(&known.variants))?;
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
        Ok(())
    }

    fn check_faults(&self, known: &KnownPrograms, audit: &mut Audit) -> Result<(), GradeError> {
        let faults = known.selected(&known.faults);
        for (fault, (build, report)) in faults.iter().zip(self.grade_changes(known, &faults)?) {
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

fn no_score(report: &Report) -> Option<String> {
    let name = &report.submission;
    match report.outcome.unjudged() {
        Some(why) => Some(format!("{name} is unjudged: {why}")),
        None => (!report.build.ok).then(|| format!("{name} does not build:\n{}", report.build.log)),
    }
}

fn lost_points(report: &Report) -> Option<String> {
    let failed = report
        .cases
        .iter()
        .filter(|case| case.scored && !case.passed());
    let failed: Vec<_> = failed.take(3).map(describe).collect();
    let lost = || {
        format!(
            "{} loses points in {}",
            report.submission,
            failed.join("\n  and in ")
        )
    };
    no_score(report).or((!failed.is_empty()).then(lost))
}

fn describe(case: &CaseResult) -> String {
    let message = case.failure.as_ref().map_or("", |failure| &failure.message);
    format!("{}: {message}", case.name)
}
