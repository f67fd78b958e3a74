//! Says how a program that should be right fell short.

use crate::grade::{CaseResult, Report};

pub fn no_score(report: &Report) -> Option<String> {
    let name = &report.submission;
    match report.outcome.unjudged() {
        Some(why) => Some(format!("{name} is unjudged: {why}")),
        None => (!report.build.ok).then(|| format!("{name} does not build:\n{}", report.build.log)),
    }
}

pub fn lost_points(report: &Report) -> Option<String> {
    let failed = report
        .cases
        .iter()
        .filter(|case| case.scored && report.falls_short_in(case));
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

pub fn describe(case: &CaseResult) -> String {
    let message = case.failure.as_ref().map_or("", |failure| &failure.message);
    format!("{}: {message}", case.name)
}
