//! What a hunt found, for a terminal or a script.

use serde_json::json;

use super::layout::{BAD, GOOD, Page, paint};
use crate::grade::{FORMAT, lines_from};
use crate::hunt::{Found, Hunt};
use crate::shell;
use crate::suite::Suite;
use crate::text::count;

const LINES: usize = 24;
/// A program that floods its output must not flood ours.
const MOST_ACTUAL_BYTES: usize = 64 << 10;

/// `typed` is the command that starts the program.
pub fn text(hunt: &Hunt, suite: &Suite, typed: &str) -> String {
    let mut page = Page::default();
    let effort = format!(
        "{} in {:.1} s",
        count(hunt.tried as usize, "input"),
        hunt.searched.as_secs_f64()
    );
    let Some(found) = &hunt.found else {
        page.line(format!(
            "{} after {effort}.",
            paint(GOOD, "No difference from the reference")
        ));
        return page.finish();
    };
    page.line(format!(
        "{}  after {effort}, and shrunk",
        paint(BAD, "FOUND")
    ));
    if let Some(clause) = found
        .case
        .clauses
        .first()
        .and_then(|name| suite.clause(name))
    {
        page.prose("rule", &format!("{}: {}", clause.name, clause.rule));
    }
    let (input, failure) = (&found.input, &found.finding.failure);
    if !input.args.is_empty() {
        page.field("args", [shell::command("", &input.args).trim_start()]);
    }
    if !input.stdin.is_empty() {
        page.field("stdin", lines_from(&input.stdin, 0, LINES));
    }
    page.field("want", lines_from(&found.expected, 0, LINES));
    page.field("got", lines_from(&found.actual, 0, LINES));
    page.field("stderr", failure.log.iter().flat_map(|log| log.lines()));
    page.prose("why", &failure.message);
    page.field("run", [command(found, typed)]);
    page.finish()
}

pub fn json(hunt: &Hunt, seed: u64, typed: &str) -> String {
    let found = hunt.found.as_ref().map(|found| {
        let most = MOST_ACTUAL_BYTES
            .max(2 * found.expected.len())
            .min(found.actual.len());
        json!({
            "args": found.input.args,
            "stdin": String::from_utf8_lossy(&found.input.stdin),
            "expected": String::from_utf8_lossy(&found.expected),
            "actual": String::from_utf8_lossy(&found.actual[..most]),
            "verdict": found.finding.verdict,
            "message": found.finding.failure.message,
            "clauses": found.case.clauses,
            "command": command(found, typed),
        })
    });
    super::json::render(
        &json!({ "format": FORMAT, "seed": seed, "tried": hunt.tried, "found": found }),
    )
}

fn command(found: &Found, typed: &str) -> String {
    shell::piped(
        &found.input.stdin,
        &shell::command(typed, &found.input.args),
    )
}
