//! A submission's page, which needs no other file, and the templates of every page.
//!
//! The templates are in `html/`. Every value is escaped on its way in, and none is marked safe.

use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, Error, Value, context};

use super::failure::{cost, program_line};
use crate::grade::{CaseResult, Cause, Report};

pub(super) static TEMPLATES: LazyLock<Environment> = LazyLock::new(|| {
    let mut templates = Environment::new();
    let syntax = SyntaxConfig::builder()
        .trim_blocks(true)
        .lstrip_blocks(true)
        .build();
    templates.set_syntax(syntax.expect("the delimiters are the usual ones"));
    templates.add_filter("number", |number: f64| number.to_string());
    templates.add_filter("count", |number: usize, noun: &str| {
        crate::text::count(number, noun)
    });
    templates.add_filter("percent", |part: f64, whole: f64| {
        let share = if whole > 0.0 { part / whole } else { 0.0 };
        (share.clamp(0.0, 1.0) * 100.0).round() as u8
    });
    for (name, source) in [
        ("base.html", include_str!("html/base.html")),
        ("parts.html", include_str!("html/parts.html")),
        ("report.html", include_str!("html/report.html")),
        ("class.html", include_str!("html/class.html")),
        ("style.css", include_str!("html/style.css")),
        ("sort.js", include_str!("html/sort.js")),
    ] {
        (templates.add_template(name, source)).expect("the templates are valid");
    }
    templates
});

pub fn render(report: &Report) -> Result<String, Error> {
    page(report, context! {})
}

pub(super) fn page(report: &Report, more: Value) -> Result<String, Error> {
    let case =
        |case: &CaseResult| context! { words => case.verdict.words(), ..Value::from(Serde(case)) };
    let cause = |cause: &Cause| {
        context! {
            rule => cause.clause.as_ref().and_then(|name| report.rules.get(name)).map(|rule| &rule.text),
            example => cause.cases.first().and_then(|name| report.case(name)).map(case),
            price => cost(cause),
            ..Value::from(Serde(cause))
        }
    };
    TEMPLATES.get_template("report.html")?.render(context! {
        report => Serde(report),
        cases => Value::from_iter(report.cases.iter().map(case)),
        causes => Value::from_iter(report.causes.iter().map(cause)),
        program => report.program.as_ref().map(program_line),
        is_full_marks => report.is_full_marks(),
        ..more
    })
}
