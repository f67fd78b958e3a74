//! Pages that need no other file: one for a submission, and one for a class.
//!
//! The templates are in `html/`. Every value is escaped on its way in, and none is marked safe.

use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, Error, Value, context};

use super::lessons::{Lesson, lessons};
use crate::class::{Record, Row, Store, Summary};
use crate::grade::{CaseResult, Report};

/// The histogram has one more, for full marks.
const BINS: usize = 10;

static TEMPLATES: LazyLock<Environment> = LazyLock::new(|| {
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

/// A student's page. A record holds nothing about anyone else.
pub fn student(record: &Record) -> Result<String, Error> {
    let own = context! { student => Serde(&record.student), class => Serde(&record.class) };
    page(&record.report, own)
}

fn page(report: &Report, more: Value) -> Result<String, Error> {
    let case =
        |case: &CaseResult| context! { words => case.verdict.words(), ..Value::from(Serde(case)) };
    let lesson = |lesson: Lesson| {
        context! {
            clause => lesson.clause.map(|(name, _)| name),
            rule => lesson.clause.map(|(_, rule)| &rule.text),
            case => case(lesson.example),
            others => Value::from_iter(lesson.others.iter().map(|other| &other.name)),
        }
    };
    TEMPLATES.get_template("report.html")?.render(context! {
        report => Serde(report),
        cases => Value::from_iter(report.cases.iter().map(case)),
        lessons => Value::from_iter(lessons(report).into_iter().map(lesson)),
        is_full_marks => report.is_full_marks(),
        ..more
    })
}

pub fn index(summary: &Summary) -> Result<String, Error> {
    let row = |row: &Row| {
        context! {
            page => Store::student_file(&row.student.file, "html"),
            concerns => Serde(row.concerns()),
            ..Value::from(Serde(row))
        }
    };
    let scores = summary.scores();
    let mean = scores.iter().sum::<f64>() / scores.len().max(1) as f64;
    TEMPLATES.get_template("class.html")?.render(context! {
        title => &summary.title,
        gridmark => &summary.gridmark,
        max_score => summary.max_score,
        groups => Serde(&summary.groups),
        broken => Serde(&summary.broken),
        changes => Serde(&summary.changes),
        gradebook => Serde(&summary.gradebook),
        strays => Serde(&summary.strays),
        litter => summary.litter,
        warnings => Serde(&summary.warnings),
        rows => Value::from_iter(summary.students.iter().map(row)),
        scored => scores.len(),
        median => summary.median(),
        mean => (mean * 100.0).round() / 100.0,
        bins => Serde(histogram(&scores, summary.max_score)),
    })
}

/// How many scores lie in each tenth of the maximum, and last how many reach it.
fn histogram(scores: &[f64], max_score: f64) -> [usize; BINS + 1] {
    let hundredths = |points: f64| (points * 100.0).round() as usize;
    let mut bins = [0; BINS + 1];
    for &score in scores {
        let bin = (hundredths(score) * BINS).checked_div(hundredths(max_score));
        bins[bin.unwrap_or(BINS).min(BINS)] += 1;
    }
    bins
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_full_marks_reach_the_last_bin() {
        let bins = super::histogram(&[0.0, 3.99, 4.0, 39.99, 40.0, 42.0], 40.0);
        assert_eq!(bins, [2, 1, 0, 0, 0, 0, 0, 0, 0, 1, 2]);
    }
}
