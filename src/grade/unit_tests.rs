//! Turns a unit test's result into a verdict.

use super::evidence::LOG_LINES;
use super::finding::Finding;
use super::report::Verdict;
use crate::run::{TestResult, UnitTestRun};
use crate::shell;
use crate::suite::UnitTests;
use crate::text::{self, Keep};

const DETAIL_LINES: usize = 12;

/// The list of tests is the suite's, so one that is missing from the results has failed.
pub fn judge(name: &str, tests: &UnitTests, run: &UnitTestRun) -> Finding {
    let results = run.tests.as_deref().unwrap_or_default();
    let mut own = results.iter().filter(|test| test.name == name).peekable();
    let is_missing = own.peek().is_none();
    let mut finding = match own.find_map(|test| test.failure.as_ref()) {
        None if is_missing => missing(tests, run, results),
        None => return Finding::pass(),
        Some(failure) => {
            let words = if failure.message.trim().is_empty() {
                &failure.details
            } else {
                &failure.message
            };
            let message =
                match text::excerpt(words.trim().as_bytes(), 3, Keep::Start).replace('\n', " ") {
                    message if message.is_empty() => "the test failed".to_owned(),
                    message => message,
                };
            let mut finding = Finding::new(Verdict::WrongOutput, message);
            finding.failure.log = details(&failure.details).filter(|_| {
                failure.details.trim() != words.trim() || words.trim().lines().count() > 3
            });
            finding
        }
    };
    finding.failure.command = Some(shell::grouped(&tests.run));
    finding
}

fn missing(tests: &UnitTests, run: &UnitTestRun, results: &[TestResult]) -> Finding {
    let why = run.tests.as_ref().err().map_or(
        "the test is missing from the results".to_owned(),
        text::escape,
    );
    let mut finding = Finding::of_status(run.seen.status, &tests.limits)
        .unwrap_or_else(|| Finding::new(Verdict::WrongOutput, why));
    // A framework that cannot load the tests says why in a result of its own, or in its output.
    let said = [&run.seen.stdout[..], &run.seen.stderr].concat();
    finding.failure.log = match results {
        [
            TestResult {
                failure: Some(failure),
                ..
            },
        ] => Some(text::excerpt(
            failure.details.as_bytes(),
            DETAIL_LINES,
            Keep::End,
        )),
        _ => Some(text::excerpt(&said, 2 * LOG_LINES, Keep::End)),
    }
    .filter(|log| !log.is_empty());
    finding
}

/// A stack trace, without the frames of the JVM and of the framework.
fn details(trace: &str) -> Option<String> {
    let is_library = |line: &str| {
        let frame = line.trim_start().strip_prefix("at ").unwrap_or_default();
        [
            "java.",
            "jdk.",
            "sun.",
            "org.junit.",
            "org.opentest4j.",
            "org.apache.maven.",
            "org.gradle.",
        ]
        .iter()
        .any(|package| frame.starts_with(package))
    };
    let lines: Vec<_> = trace
        .trim()
        .lines()
        .filter(|line| !is_library(line))
        .collect();
    (!lines.is_empty()).then(|| text::excerpt(lines.join("\n").as_bytes(), DETAIL_LINES, Keep::End))
}
