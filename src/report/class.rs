//! A class's results for a spreadsheet, a gradebook's feedback and the terminal.

use std::path::Path;

use super::layout::{GOOD, NOTE, Page, STRONG, paint};
use crate::class::{Row, Status, Store, Summary};
use crate::text::some_of;
use crate::text::{self, count};

/// Past this many lines of one kind, the terminal sends its reader to the index.
const MOST_LISTED: usize = 20;

pub fn grades(summary: &Summary) -> csv::Result<Vec<u8>> {
    let fixed = ["student", "id", "late", "score", "max_score", "status"].map(str::to_owned);
    let groups = summary.groups.iter().map(|group| as_text(&group.name));
    let line = |row: &Row| {
        let fixed = [
            as_text(&row.student.name),
            as_text(&row.student.id),
            or_empty(row.student.late),
            or_empty(row.score),
            summary.max_score.to_string(),
            row.status.word().to_owned(),
        ];
        let groups = (0..summary.groups.len()).map(|group| or_empty(row.groups.get(group)));
        fixed.into_iter().chain(groups).collect()
    };
    let header = fixed.into_iter().chain(groups).collect();
    table(header, summary.students.iter().map(line))
}

pub fn contest(summary: &Summary) -> csv::Result<Vec<u8>> {
    let header = ["rank", "student", "id", "passed", "cases", "cpu_ms"].map(str::to_owned);
    let lines = summary.ranking().into_iter().map(|(rank, row, entry)| {
        vec![
            rank.to_string(),
            as_text(&row.student.name),
            as_text(&row.student.id),
            entry.passed.to_string(),
            entry.cases.to_string(),
            entry.cpu_ms.to_string(),
        ]
    });
    table(header.into(), lines)
}

fn table(header: Vec<String>, lines: impl Iterator<Item = Vec<String>>) -> csv::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for line in [header].into_iter().chain(lines) {
        writer.write_record(line)?;
    }
    let bytes = writer.into_inner().map_err(|error| error.into_error())?;
    // Excel garbles accents unless a BOM says UTF-8, and scripts are happier without one.
    let bom = if bytes.is_ascii() { "" } else { "\u{feff}" };
    Ok([bom.as_bytes(), &bytes].concat())
}

/// Keeps a spreadsheet from running a name as a formula, even one that splits at semicolons.
fn as_text(name: &str) -> String {
    let guard = |part: &str| match part
        .trim_start_matches([' ', '"'])
        .starts_with(['=', '+', '-', '@'])
    {
        true => format!("'{part}"),
        false => part.to_owned(),
    };
    name.split(';').map(guard).collect::<Vec<_>>().join(";")
}

fn or_empty(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// A few sentences for a student with a grade.
pub fn feedback(row: &Row, max_score: f64) -> String {
    let mut sentences = vec![format!("{} / {max_score}.", or_empty(row.score))];
    if row.status != Status::ByHand {
        sentences.extend(
            row.zeroed
                .iter()
                .map(|why| format!("The cases earn 0: {why}.")),
        );
    }
    if !row.broken.is_empty() {
        sentences.push(format!("Rules broken: {}.", some_of(&row.broken, 8)));
    }
    if let Some(ruling) = &row.ruling {
        let adjust = ruling.adjust.map(|points| format!(" ({points:+})"));
        sentences.push(format!(
            "From the staff{}: {}",
            or_empty(adjust),
            ruling.reason
        ));
    }
    sentences.join(" ")
}

/// `written` are the names of the files that this run wrote in `out`.
pub fn text(summary: &Summary, out: &Path, written: &[&str]) -> String {
    let mut page = Page::default();
    page.line(format!(
        "{}: {} ({} graded now, {} unchanged)",
        paint(STRONG, &summary.title),
        count(summary.students.len(), "student"),
        count(summary.graded, "submission"),
        summary.reused
    ));
    let concerns = summary.students.iter().flat_map(|row| {
        let first_line = |why: String| why.lines().next().unwrap_or_default().to_owned();
        let concerns = row.concerns().into_iter().map(first_line);
        concerns.map(|why| format!("{}: {why}", row.student.name))
    });
    list(&mut page, "Needs a look", concerns);
    let points = |score: Option<f64>| score.map_or("no score".to_owned(), |s| s.to_string());
    let changes = summary.changes.iter();
    let changes = changes.map(|c| format!("{}: {} -> {}", c.name, points(c.from), points(c.to)));
    list(&mut page, "Changed since the last run", changes);
    let ranking = summary.ranking().into_iter().map(|(rank, row, entry)| {
        let (name, passed) = (&row.student.name, entry.passed);
        format!(
            "{rank}. {name}: {passed} of {} in {} ms",
            entry.cases, entry.cpu_ms
        )
    });
    list(&mut page, "Contest", ranking);
    if let Some(matching) = &summary.gradebook {
        list(
            &mut page,
            "Not matched in the gradebook",
            &matching.not_in_gradebook,
        );
        list(
            &mut page,
            "In the gradebook, with no submission",
            &matching.not_in_export,
        );
        list(
            &mut page,
            "Excused in the gradebook, and left so",
            &matching.excused,
        );
    }
    let strays = summary.strays.iter();
    list(
        &mut page,
        "Not graded",
        strays.map(|s| format!("{}: {}", s.path, s.reason)),
    );
    list(&mut page, "Warnings", &summary.warnings);

    page.gap();
    let scored = summary.scores().len();
    let median = summary
        .median()
        .map(|m| format!("; the median is {m} / {}", summary.max_score));
    let style = if scored == summary.students.len() {
        GOOD
    } else {
        NOTE
    };
    let verdict = format!("Grades for {scored} of {}", summary.students.len());
    page.line(format!("{}{}.", paint(style, verdict), or_empty(median)));
    for name in written {
        let filled = summary
            .gradebook
            .as_ref()
            .filter(|_| *name == Store::GRADEBOOK);
        let filled = filled.map(|m| {
            format!(
                "  ({} in `{}`, out of {})",
                count(m.written, "grade"),
                m.column,
                m.maximum
            )
        });
        let path = text::escape(out.join(name).to_string_lossy().as_bytes());
        page.line(format!("  {path}{}", or_empty(filled)));
    }
    page.finish()
}

fn list(page: &mut Page, title: &str, lines: impl IntoIterator<Item = impl AsRef<str>>) {
    let mut lines = lines.into_iter().peekable();
    if lines.peek().is_none() {
        return;
    }
    page.gap();
    page.line(paint(STRONG, title));
    for line in lines.by_ref().take(MOST_LISTED) {
        page.line(format!("  {}", line.as_ref()));
    }
    if let more @ 1.. = lines.count() {
        page.line(format!("  and {more} more, in {}", Store::INDEX));
    }
}
