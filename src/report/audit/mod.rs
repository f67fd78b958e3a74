//! An audit's findings, for a terminal or a script.

mod mutants;

use serde_json::json;

use super::layout::{BAD, GOOD, NOTE, Page, STRONG, paint};
use crate::audit::{Audit, FaultResult};
use crate::grade::FORMAT;
use crate::suite::Suite;
use crate::text::{self, count, some_of};

pub fn json(audit: &Audit, suite: &Suite, seed: u64) -> String {
    let mut report = json!(audit);
    report["format"] = FORMAT.into();
    report["gridmark"] = env!("CARGO_PKG_VERSION").into();
    report["suite"] = json!(suite.name);
    report["seed"] = seed.into();
    report["clean"] = audit.problems.is_empty().into();
    report["mutants"] = json!(audit.mutants.as_ref().map(mutants::json));
    super::json::render(&report)
}

pub fn text(audit: &Audit, suite: &Suite, verbose: bool) -> String {
    let most_cases = if verbose { usize::MAX } else { 3 };
    let mut page = Page::default();
    page.line(format!(
        "Audit of {}",
        paint(STRONG, text::escape(&suite.title))
    ));
    page.gap();
    for fault in &audit.faults {
        write_fault(&mut page, fault, most_cases);
    }
    write_submissions(&mut page, audit);
    if let Some(tried) = &audit.mutants {
        mutants::write_each(&mut page, tried, suite, verbose);
        mutants::write_summary(&mut page, tried);
    }
    page.gap();
    for sentence in &audit.confirmed {
        page.line(format!("{}    {sentence}", paint(GOOD, "ok")));
    }
    write_costs(&mut page, audit);
    write_hunts(&mut page, audit);
    if !audit.clauses_without_fault.is_empty() {
        page.line(format!(
            "{}  The audit has no fault for {}: {}.",
            paint(NOTE, "note"),
            count(audit.clauses_without_fault.len(), "stated clause"),
            audit.clauses_without_fault.join(", ")
        ));
    }
    for (label, sentences) in [("note", &audit.notes), ("skip", &audit.skipped)] {
        for sentence in sentences {
            page.line(format!(
                "{}  {}",
                paint(NOTE, label),
                text::escape(sentence)
            ));
        }
    }
    for problem in &audit.problems {
        let lines: Vec<_> = problem.lines().map(text::escape).collect();
        page.line(format!("{}  {}", paint(BAD, "FAIL"), lines.join("\n    ")));
    }
    page.gap();
    page.line(match audit.problems.len() {
        0 if audit.faults.is_empty()
            && (audit.mutants.is_some() || !audit.submissions.is_empty()) =>
        {
            format!("{}.", paint(GOOD, "Clean"))
        }
        0 => format!(
            "{}: {} caught.",
            paint(GOOD, "Clean"),
            count(audit.faults.len(), "known fault")
        ),
        problems => format!("{}.", paint(BAD, count(problems, "problem"))),
    });
    page.finish()
}

fn write_fault(page: &mut Page, fault: &FaultResult, most_cases: usize) {
    let name = paint(STRONG, text::escape(&fault.name));
    let cost = match (fault.cost, fault.max_cost) {
        (None, _) => String::new(),
        (Some(cost), None) => format!(" and loses {cost:.2}"),
        (Some(cost), Some(most)) => format!(" and loses {cost:.2} (at most {most})"),
    };
    page.line(format!("{name} breaks {}{cost}", fault.clause));
    if !fault.cases.is_empty() {
        page.prose("cases", &some_of(&fault.cases, most_cases));
    }
    if let Some(hunted) = &fault.hunt {
        let seconds = hunted.seconds;
        page.field(
            "hunt",
            [match hunted.lines {
                Some(lines) => format!(
                    "found in {seconds:.2} s, and shrunk to {}",
                    count(lines, "line")
                ),
                None => format!("not found in {seconds:.0} s"),
            }],
        );
    }
}

fn write_submissions(page: &mut Page, audit: &Audit) {
    let rows = audit.submissions.iter().map(|result| {
        let verdict = result.verdict.map_or("not built", |verdict| verdict.code());
        let score = result
            .score
            .map_or(String::new(), |score| format!(", {score} points"));
        let judgement = match result.as_declared {
            true => paint(GOOD, "as declared"),
            false => paint(BAD, "not as declared"),
        };
        [
            text::escape(&result.name),
            format!("{verdict}{score}"),
            judgement,
        ]
    });
    page.table(&rows.collect::<Vec<_>>());
}

fn write_costs(page: &mut Page, audit: &Audit) {
    let faults = audit.faults.iter();
    let mut costs: Vec<_> = faults
        .filter_map(|fault| Some((fault.cost?, &fault.name)))
        .collect();
    costs.sort_by(|a, b| a.0.total_cmp(&b.0));
    if let [_, .., (most, name)] = costs[..] {
        let (median, name) = (costs[costs.len() / 2].0, text::escape(name));
        page.line(format!(
            "cost  A fault loses {median:.2} at the median, and `{name}` the most: {most:.2}."
        ));
    }
}

fn write_hunts(page: &mut Page, audit: &Audit) {
    let hunts = || audit.faults.iter().filter_map(|fault| fault.hunt.as_ref());
    let mut times: Vec<_> = hunts().map(|hunted| hunted.seconds).collect();
    let mut lines: Vec<_> = hunts().filter_map(|hunted| hunted.lines).collect();
    times.sort_by(f64::total_cmp);
    lines.sort();
    if let Some(time) = times.get(times.len() / 2) {
        let size = lines
            .get(lines.len() / 2)
            .map(|&n| format!(", with {} of input", count(n, "line")));
        page.line(format!(
            "hunt  Found {} of {}: at the median in {:.2} s{}.",
            lines.len(),
            count(times.len(), "behavioural fault"),
            time,
            size.unwrap_or_default()
        ));
    }
}
