//! The terminal's words without their colour, for formats that carry plain text.

use anstream::adapter::strip_str;

use super::layout::Page;
use super::text;
use crate::grade::{CaseResult, Report};

/// The rule that a case broke, and the evidence. It is empty for a pass.
pub fn failure(report: &Report, case: &CaseResult) -> String {
    let mut page = Page::default();
    let rule = case
        .blamed()
        .and_then(|name| report.rules.get_key_value(name));
    if let Some((name, rule)) = rule.filter(|_| case.verdict.is_failure()) {
        page.prose("rule", &format!("{name}: {}", rule.text));
    }
    if let Some(failure) = &case.failure {
        text::write_failure(&mut page, failure);
    }
    strip_str(&page.finish()).to_string()
}

pub fn whole(report: &Report) -> String {
    strip_str(&text::render(report, None)).to_string()
}
