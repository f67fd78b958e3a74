//! The report as JUnit XML, which CI systems show case by case.
//!
//! It has a failure or an error exactly when `grade` does not exit with 0.

use std::time::Duration;

use quick_junit::{NonSuccessKind, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::plain;
use crate::grade::{CaseResult, Report};

pub fn render(report: &Report) -> Result<String, SerializeError> {
    let mut xml = quick_junit::Report::new(&report.suite);
    let mut build = TestSuite::new("build");
    build.add_test_case(named(report, "build", "build", build_status(report)));
    if let Some(score) = report.outcome.score() {
        build.add_property(("score", &*score.to_string()));
        build.add_property(("max_score", &*report.max_score.to_string()));
    }
    xml.add_test_suite(build);
    for group in &report.groups {
        let mut suite = TestSuite::new(&group.name);
        for case in report.cases.iter().filter(|case| case.group == group.name) {
            let mut test = named(report, &group.name, &case.name, status(report, case));
            test.set_time(Duration::from_secs_f64(case.wall_ms / 1000.0));
            suite.add_test_case(test);
        }
        xml.add_test_suite(suite);
    }
    xml.to_string()
}

fn named(report: &Report, group: &str, name: &str, status: TestCaseStatus) -> TestCase {
    let mut test = TestCase::new(name, status);
    test.set_classname(format!("{}.{group}", report.suite));
    test
}

fn build_status(report: &Report) -> TestCaseStatus {
    let (kind, message, details) = match report.outcome.unjudged() {
        Some(why) => (NonSuccessKind::Error, "unjudged", why.to_string()),
        None if report.build.ok => return TestCaseStatus::success(),
        None => (
            NonSuccessKind::Failure,
            "not built",
            report.build.log.clone(),
        ),
    };
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(message).set_description(details);
    status
}

fn status(report: &Report, case: &CaseResult) -> TestCaseStatus {
    let Some(failure) = &case.failure else {
        return TestCaseStatus::success();
    };
    let (mut status, prefix) = match report.falls_short_in(case) {
        true if case.not_graded => (TestCaseStatus::non_success(NonSuccessKind::Error), ""),
        false if case.not_graded => (TestCaseStatus::skipped(), "not graded: "),
        true => (TestCaseStatus::non_success(NonSuccessKind::Failure), ""),
        false => (TestCaseStatus::skipped(), "not scored: "),
    };
    status
        .set_type(case.verdict.words())
        .set_message(format!("{prefix}{}", failure.message))
        .set_description(plain::failure(report, case));
    status
}
