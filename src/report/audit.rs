//! An audit's findings, for a terminal.

use super::layout::{BAD, GOOD, NOTE, Page, STRONG, paint};
use crate::audit::{Audit, Caught};
use crate::text::some_of;
use crate::text::{self, count};

pub fn text(audit: &Audit, title: &str, most_cases: usize) -> String {
    let mut page = Page::default();
    page.line(format!("Audit of {}", paint(STRONG, text::escape(title))));
    page.gap();
    for caught in &audit.faults {
        write_fault(&mut page, caught, most_cases);
    }
    page.gap();
    for sentence in &audit.confirmed {
        page.line(format!("{}    {sentence}", paint(GOOD, "ok")));
    }
    write_hunts(&mut page, audit);
    for sentence in &audit.skipped {
        page.line(format!("{}  {sentence}", paint(NOTE, "skip")));
    }
    for problem in &audit.problems {
        let lines: Vec<_> = problem.lines().map(text::escape).collect();
        page.line(format!("{}  {}", paint(BAD, "FAIL"), lines.join("\n    ")));
    }
    page.gap();
    page.line(match audit.problems.len() {
        0 => format!(
            "{}: {} caught.",
            paint(GOOD, "Clean"),
            count(audit.faults.len(), "known fault")
        ),
        problems => format!("{}.", paint(BAD, count(problems, "problem"))),
    });
    page.finish()
}

fn write_fault(page: &mut Page, caught: &Caught, most_cases: usize) {
    let (name, lost) = (
        paint(STRONG, text::escape(&caught.fault)),
        caught.points_lost,
    );
    page.line(format!(
        "{name} breaks {} and loses {lost:.2}",
        caught.clause
    ));
    if !caught.cases.is_empty() {
        page.prose("cases", &some_of(&caught.cases, most_cases));
    }
    if let Some(hunted) = &caught.hunted {
        let seconds = hunted.searched.as_secs_f64();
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

fn write_hunts(page: &mut Page, audit: &Audit) {
    let hunts = || {
        audit
            .faults
            .iter()
            .filter_map(|caught| caught.hunted.as_ref())
    };
    let mut times: Vec<_> = hunts().map(|hunted| hunted.searched).collect();
    let mut lines: Vec<_> = hunts().filter_map(|hunted| hunted.lines).collect();
    times.sort();
    lines.sort();
    if let Some(time) = times.get(times.len() / 2) {
        let size = lines
            .get(lines.len() / 2)
            .map(|&n| format!(", with {} of input", count(n, "line")));
        page.line(format!(
            "hunt  Found {} of {}: at the median in {:.2} s{}.",
            lines.len(),
            count(times.len(), "behavioural fault"),
            time.as_secs_f64(),
            size.unwrap_or_default()
        ));
    }
}
