//! The terminal's words without their colour, for formats that carry plain text.

use anstream::adapter::strip_str;

use super::failure::{cost, write_failure, write_own_place, write_rule};
use super::layout::Page;
use super::text;
use crate::grade::{CaseResult, Report};

/// The cause of a case's failure, the rule that it broke, and the evidence. It is empty for a pass.
pub fn failure(report: &Report, case: &CaseResult) -> String {
    let mut page = Page::default();
    if let Some(cause) = report
        .causes
        .iter()
        .find(|cause| cause.cases.contains(&case.name))
    {
        page.prose("cause", &format!("{} ({})", cause.title, cost(cause)));
        write_rule(&mut page, report, case);
    }
    if let Some(failure) = &case.failure {
        write_failure(&mut page, failure);
        failure
            .place
            .iter()
            .for_each(|place| write_own_place(&mut page, place));
    }
    strip_str(&page.finish()).to_string()
}

pub fn whole(report: &Report) -> String {
    strip_str(&text::render(report, None)).to_string()
}
