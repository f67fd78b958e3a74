//! The report for a terminal: short when all is well, and else what to do next.

use std::collections::BTreeMap;

use super::layout::{BAD, GOOD, NOTE, Page, QUIET, STRONG, paint};
use crate::grade::{Failure, FailureGroup, Report, Verdict, failure_groups};
use crate::text::some_of;
use crate::text::{self, Keep, count};

const BUILD_LOG_LINES: usize = 40;
const TRANSCRIPT_LINES: usize = 30;

/// `hunt` is the command to suggest after a wrong answer, if the suite can be hunted.
pub fn render(report: &Report, hunt: Option<&str>) -> String {
    let mut page = Page::default();
    page.line(format!(
        "{}: {}",
        paint(STRONG, &report.title),
        report.submission
    ));
    page.gap();
    if let Some(why) = report.outcome.unjudged() {
        page.line(format!(
            "{}  This submission has no score.",
            paint(NOTE, "UNJUDGED")
        ));
        page.field("why", why.reason.lines());
        page.field("fix", why.remedy.lines());
        return page.finish();
    }
    if !report.build.ok {
        page.line(paint(BAD, "NOT BUILT"));
        page.field(
            "log",
            text::excerpt(report.build.log.as_bytes(), BUILD_LOG_LINES, Keep::Start).lines(),
        );
    }
    for lesson in failure_groups(report) {
        page.gap();
        write_lesson(&mut page, &lesson);
    }
    page.gap();
    if report.build.ok && !report.is_full_marks() && report.groups.len() > 1 {
        write_groups(&mut page, report);
        page.gap();
    }
    write_remarks(&mut page, report);
    let is_wrong = |case: &crate::grade::CaseResult| {
        case.scored && matches!(case.verdict, Verdict::WrongOutput | Verdict::Crash)
    };
    if let Some(command) = hunt.filter(|_| report.cases.iter().any(is_wrong)) {
        page.line(format!(
            "To find the smallest input that it gets wrong: {command}"
        ));
    }
    write_score(&mut page, report);
    page.finish()
}

fn write_lesson(page: &mut Page, lesson: &FailureGroup) {
    let case = lesson.example;
    page.line(match case.scored {
        true => format!("{}  {}", paint(BAD, "FAIL"), case.name),
        false => format!(
            "{}  {} {}",
            paint(NOTE, "NOTE"),
            case.name,
            paint(QUIET, "(not scored)")
        ),
    });
    if let Some((name, rule)) = lesson.clause {
        page.prose("rule", &format!("{name}: {}", rule.text));
    }
    if let Some(failure) = &case.failure {
        write_failure(page, failure);
    }
    if !lesson.others.is_empty() {
        let name = |other: &&crate::grade::CaseResult| match other.verdict == case.verdict {
            true => other.name.clone(),
            false => format!("{} ({})", other.name, other.verdict.words()),
        };
        let names: Vec<_> = lesson.others.iter().map(name).collect();
        page.prose("also", &some_of(&names, 4));
    }
}

/// The evidence for one failure.
pub fn write_failure(page: &mut Page, failure: &Failure) {
    page.field("run", &failure.command);
    page.prose("why", &failure.message);
    if let Some(diff) = &failure.diff {
        page.field("want", &diff.want);
        page.field("got", &diff.got);
    }
    page.field("stderr", failure.log.iter().flat_map(|log| log.lines()));
    if let Some(transcript) = &failure.transcript {
        page.field(
            "talk",
            text::excerpt(transcript.as_bytes(), TRANSCRIPT_LINES, Keep::End).lines(),
        );
    }
}

fn write_groups(page: &mut Page, report: &Report) {
    let groups = report.groups.iter().filter(|group| group.max_score > 0.0);
    let row = |group: &crate::grade::GroupResult| {
        let style = if group.score < group.max_score {
            BAD
        } else {
            GOOD
        };
        [
            group.name.clone(),
            format!("{} / {}", paint(style, group.score), group.max_score),
        ]
    };
    page.table(&groups.map(row).collect::<Vec<_>>());
}

fn write_remarks(page: &mut Page, report: &Report) {
    let mut skipped = BTreeMap::<&str, usize>::new();
    for case in report
        .cases
        .iter()
        .filter(|case| case.verdict == Verdict::Skipped)
    {
        *skipped
            .entry(case.failure.as_ref().map_or("", |f| &f.message))
            .or_default() += 1;
    }
    let mut remark = |text: String| page.line(paint(QUIET, text));
    for (reason, cases) in skipped {
        remark(format!("Skipped {}: {reason}.", count(cases, "case")));
    }
    if !report.unchecked.is_empty() {
        let names: Vec<_> = report.unchecked.iter().map(|rule| &*rule.clause).collect();
        remark(format!(
            "Not checked, though the course states them: {}.",
            names.join(", ")
        ));
    }
    if let Some(wording) = &report.wording {
        remark(format!("Judged by the {wording} messages."));
    }
    remark(match &report.isolation[..] {
        [] => "Isolation: none.".to_owned(),
        layers => format!("Isolation: {}.", layers.join(", ")),
    });
}

fn write_score(page: &mut Page, report: &Report) {
    let style = if report.is_full_marks() { GOOD } else { BAD };
    let score = paint(
        style,
        format!(
            "{} / {}",
            report.outcome.score().unwrap_or(0.0),
            report.max_score
        ),
    );
    let has_stakes = report.cases.iter().any(|case| case.scored);
    let counted = || {
        report
            .cases
            .iter()
            .filter(|case| case.scored || !has_stakes)
    };
    let passed = counted().filter(|case| case.passed()).count();
    let noun = if has_stakes { "scored case" } else { "case" };
    let detail = match report.outcome.zeroed() {
        Some(reason) => reason.to_owned(),
        None => format!("{passed} of {} passed", count(counted().count(), noun)),
    };
    page.line(format!("Score: {score} ({detail})"));
}
