//! Adds verdicts up into points.

use std::collections::BTreeSet;

use super::{CaseResult, Failure, Finding, Grader, GroupResult, Report, Rule, Verdict};
use crate::sandbox::Usage;
use crate::suite::Case;

/// Fills in the report's cases, groups and score, from one finding for each selected case.
pub fn add_up(report: &mut Report, grader: &Grader, results: Vec<(Usage, Finding)>) {
    let suite = grader.suite;
    let mut scored_cases = vec![0.0; suite.groups.len()];
    for case in suite.cases.iter().filter(|case| grader.is_scored(case)) {
        scored_cases[case.group] += 1.0;
    }
    for (case, (usage, finding)) in grader.cases().zip(results) {
        let (group, scored) = (&suite.groups[case.group], grader.is_scored(case));
        let milliseconds = |time: std::time::Duration| time.as_micros() as f64 / 1000.0;
        report.cases.push(CaseResult {
            name: crate::text::escape(&case.name),
            group: crate::text::escape(&group.name),
            verdict: finding.verdict,
            scored,
            hidden: case.hidden,
            fresh: case.is_fresh(),
            clauses: case.clauses.clone(),
            max_score: if scored {
                group.points / scored_cases[case.group]
            } else {
                0.0
            },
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
    withhold_unearned(&mut report.cases, &grader.cases().collect::<Vec<_>>());

    for (index, group) in suite.groups.iter().enumerate() {
        let in_group = grader
            .cases()
            .zip(&report.cases)
            .filter(|(case, _)| case.group == index);
        let cases: Vec<_> = in_group.map(|(_, result)| result).collect();
        let Some(name) = cases.first().map(|case| case.group.clone()) else {
            continue;
        };
        if group.required && cases.iter().any(|case| case.scored && !case.passed()) {
            let reason = format!("the group `{name}` is required, and a case in it failed");
            report.zeroed.get_or_insert(reason);
        }
        let (score, max_score) = points(&cases);
        report.groups.push(GroupResult {
            name,
            score,
            max_score,
            required: group.required,
        });
    }
    let (score, max_score) = points(&report.cases.iter().collect::<Vec<_>>());
    report.score = Some(if report.zeroed.is_some() { 0.0 } else { score });
    report.max_score = max_score;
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

/// Earned and possible points, in hundredths. Rounding never lifts a score to full marks.
fn points(cases: &[&CaseResult]) -> (f64, f64) {
    let hundredths = |only_passed: bool| {
        let counted = cases.iter().filter(|case| case.passed() || !only_passed);
        (counted.fold(0.0, |sum, case| sum + case.max_score) * 100.0).round()
    };
    let (earned, possible) = (hundredths(true), hundredths(false));
    let lost_any = cases
        .iter()
        .any(|case| case.max_score > 0.0 && !case.passed());
    let most = if lost_any {
        (possible - 1.0).max(0.0)
    } else {
        possible
    };
    (earned.min(most) / 100.0, possible / 100.0)
}
