//! Adds verdicts up into points.

use std::collections::BTreeSet;

use super::finding::Finding;
use super::outcome::Outcome;
use super::report::{CaseResult, Failure, GroupResult, Report, Rule, Verdict};
use super::rubric::{Rubric, round};
use crate::sandbox::Usage;
use crate::suite::{Case, Suite};
use crate::text;

/// Fills in the report's cases, groups and score, from one finding for each of the rubric's cases.
pub fn add_up(report: &mut Report, suite: &Suite, rubric: &Rubric, results: Vec<(Usage, Finding)>) {
    for (worth, (usage, finding)) in rubric.cases.iter().zip(results) {
        let case = worth.case;
        let milliseconds = |time: std::time::Duration| time.as_micros() as f64 / 1000.0;
        report.cases.push(CaseResult {
            name: text::escape(&case.name),
            group: text::escape(&suite.groups[case.group].name),
            verdict: finding.verdict,
            scored: worth.scored,
            hidden: case.hidden,
            fresh: case.is_fresh(),
            clauses: case.clauses.clone(),
            max_score: worth.max_score,
            cpu_ms: milliseconds(usage.cpu),
            wall_ms: milliseconds(usage.wall),
            peak_kib: usage.peak_kib,
            failure: failure_to_show(case, finding),
        });
        for clause in case.clauses.iter().filter_map(|name| suite.clause(name)) {
            let (standing, text) = (clause.standing, clause.rule.clone());
            report
                .rules
                .insert(clause.name.clone(), Rule { standing, text });
        }
    }
    let cases: Vec<_> = rubric.cases.iter().map(|worth| worth.case).collect();
    withhold_unearned(&mut report.cases, &cases);

    for worth in &rubric.groups {
        let required = suite.groups[worth.index].required;
        let results: Vec<_> = report
            .cases
            .iter()
            .filter(|case| case.group == worth.name)
            .collect();
        let has_failed = results.iter().any(|case| case.scored && !case.passed());
        if required && has_failed && report.outcome.zeroed().is_none() {
            let name = &worth.name;
            report.outcome = Outcome::Zeroed(format!(
                "the group `{name}` is required, and a case in it failed"
            ));
        }
        report.groups.push(GroupResult {
            name: worth.name.clone(),
            score: points(&results, worth.max_score),
            max_score: worth.max_score,
            required,
        });
    }
    if let Outcome::Scored(score) = &mut report.outcome {
        *score = points(&report.cases.iter().collect::<Vec<_>>(), rubric.max_score);
    }
}

fn failure_to_show(case: &Case, finding: Finding) -> Option<Failure> {
    match finding.verdict {
        Verdict::Pass => None,
        verdict if case.hidden && verdict.is_failure() => {
            Some(Finding::new(verdict, format!("{}, in a hidden case", verdict.words())).failure)
        }
        _ => Some(finding.failure),
    }
}

/// A pass counts only if the cases that it needs have passed: refusing everything earns nothing.
fn withhold_unearned(results: &mut [CaseResult], cases: &[&Case]) {
    loop {
        let not_passed = cases
            .iter()
            .zip(&*results)
            .filter(|(_, result)| !result.passed());
        let not_passed: BTreeSet<_> = not_passed.map(|(case, _)| &case.name).collect();
        let mut changed = false;
        for (case, result) in cases.iter().zip(&mut *results).filter(|(_, r)| r.passed()) {
            if let Some(need) = case.needs.iter().find(|need| not_passed.contains(need)) {
                let finding =
                    Finding::new(Verdict::Skipped, format!("it counts once {need} passes"));
                (result.verdict, result.failure) = (finding.verdict, Some(finding.failure));
                changed = true;
            }
        }
        if !changed {
            return;
        }
    }
}

/// The points earned. Rounding never lifts a score to full marks.
fn points(cases: &[&CaseResult], max_score: f64) -> f64 {
    let passed = cases.iter().filter(|case| case.passed());
    let earned = round(passed.fold(0.0, |sum, case| sum + case.max_score));
    match cases
        .iter()
        .any(|case| case.max_score > 0.0 && !case.passed())
    {
        true => earned.min(round(max_score - 0.01).max(0.0)),
        false => earned,
    }
}
