//! Describes suites, clauses and cases, for `list` and `show`.

use super::layout::{Page, QUIET, STRONG, paint};
use crate::grade::lines_from;
use crate::shell;
use crate::suite::{Case, CaseKind, Clause, Group, Suite, SuiteError, Text};
use crate::text::{count, escape};

const LINES: usize = 40;

fn points(suite: &Suite) -> f64 {
    let by_default = suite.groups.iter().filter(|group| !group.on_request);
    (by_default.fold(0.0, |sum, group| sum + group.points) * 100.0).round() / 100.0
}

pub fn overview(suites: &[Suite]) -> String {
    let row = |suite: &Suite| {
        let points = format!("{} points", points(suite));
        [
            suite.name.clone(),
            points,
            count(suite.cases.len(), "case"),
            suite.title.clone(),
        ]
    };
    let mut page = Page::default();
    page.table(&suites.iter().map(row).collect::<Vec<_>>());
    page.finish()
}

pub fn contents(suite: &Suite) -> String {
    let mut page = Page::default();
    page.line(format!(
        "{}: {} points",
        paint(STRONG, escape(&suite.title)),
        points(suite)
    ));
    for (index, group) in suite.groups.iter().enumerate() {
        page.gap();
        page.line(format!(
            "{} ({})",
            paint(STRONG, escape(&group.name)),
            worth(group)
        ));
        let row = |case: &Case| {
            let standing = if suite.is_scored(case, false) {
                "scored"
            } else {
                "note"
            };
            [
                escape(&case.name),
                standing.to_owned(),
                paint(QUIET, case.clauses.join(", ")),
            ]
        };
        let cases = suite.cases.iter().filter(|case| case.group == index);
        page.table(&cases.map(row).collect::<Vec<_>>());
    }
    if !suite.clauses.is_empty() {
        page.gap();
        page.line(paint(STRONG, "Clauses"));
        let row = |clause: &Clause| {
            let cases = count(citing(suite, clause).count(), "case");
            [
                clause.name.clone(),
                clause.standing.word().to_owned(),
                cases,
            ]
        };
        page.table(&suite.clauses.iter().map(row).collect::<Vec<_>>());
    }
    page.finish()
}

fn worth(group: &Group) -> String {
    let plural = if group.points == 1.0 { "" } else { "s" };
    let required = if group.required { ", required" } else { "" };
    let on_request = if group.on_request {
        ", run only when --only names it"
    } else {
        ""
    };
    format!("{} point{plural}{required}{on_request}", group.points)
}

fn citing<'a>(suite: &'a Suite, clause: &'a Clause) -> impl Iterator<Item = &'a Case> {
    suite
        .cases
        .iter()
        .filter(|case| case.clauses.contains(&clause.name))
}

pub fn clause(suite: &Suite, clause: &Clause) -> String {
    let mut page = Page::default();
    page.line(format!(
        "{} ({})",
        paint(STRONG, &clause.name),
        clause.standing.word()
    ));
    clause.text.lines().for_each(|line| page.line(escape(line)));
    page.gap();
    if let Some(reason) = suite.unchecked.get(&clause.name) {
        page.line(format!("Not checked: {}", escape(reason)));
    }
    page.field("cases", citing(suite, clause).map(|case| &case.name));
    page.finish()
}

pub fn case(suite: &Suite, case: &Case) -> Result<String, SuiteError> {
    let mut page = Page::default();
    let standing = if suite.is_scored(case, false) {
        "scored"
    } else {
        "a note, not scored"
    };
    page.line(format!(
        "{} ({standing})",
        paint(STRONG, escape(&case.name))
    ));
    for clause in case.clauses.iter().filter_map(|name| suite.clause(name)) {
        page.prose("rule", &format!("{}: {}", clause.name, clause.rule));
    }
    let (cpu, mib) = (case.limits.cpu, case.limits.memory_kib >> 10);
    page.field("limits", [format!("{cpu:?} of CPU time, {mib} MiB")]);
    let lines = |text: &Text| Ok::<_, SuiteError>(lines_from(&suite.bytes(text)?, 0, LINES));
    let titled = |name: &str, text| {
        Ok::<_, SuiteError>([vec![paint(STRONG, escape(name))], lines(text)?].concat())
    };
    for (name, text) in &case.files {
        page.field("file", titled(name, text)?);
    }
    let batch = match &case.kind {
        CaseKind::Batch(batch) => batch,
        CaseKind::UnitTest(test) => {
            page.field("test", [escape(test)]);
            return Ok(page.finish());
        }
        CaseKind::Script(_) => {
            page.field("talk", [format!("a dialogue, scripted at {}", case.place)]);
            return Ok(page.finish());
        }
    };
    if !batch.args.is_empty() {
        page.field("args", [shell::command("", &batch.args).trim_start()]);
    }
    if !suite.bytes(&batch.stdin)?.is_empty() {
        page.field("stdin", lines(&batch.stdin)?);
    }
    let expected = &batch.expected;
    for (label, text) in [
        ("stdout", batch.answer.text()),
        ("stderr", expected.stderr.as_ref()),
    ] {
        page.field(label, text.map(lines).transpose()?.unwrap_or_default());
    }
    page.field(
        "stderr",
        expected.stderr_lines.map(|lines| count(lines, "line")),
    );
    page.field("exit", expected.exit.map(|status| status.to_string()));
    for (name, text) in &expected.saves {
        page.field("saves", titled(name, text)?);
    }
    page.field("absent", expected.absent.iter().map(escape));
    page.field("judged", [case.compare.to_string()]);
    Ok(page.finish())
}
