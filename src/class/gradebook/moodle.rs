//! Finds the students and the grades in Moodle's grading worksheet.
//!
//! Its headers are in the teacher's language, so columns are known by their order and contents:
//! identifier, name and other details, status, group, grade, maximum, whether it may be changed,
//! dates, and last the feedback, if the assignment takes any.

use std::sync::LazyLock;

use regex::Regex;

use super::sheet::{Row, Sheet, number};
use super::{Columns, Line};
use crate::class::layout::Site;

static IDENTIFIER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\p{L}\D*([0-9]+)$").expect("the pattern is valid"));
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(-|.*\d{4}.*\d[:.h]\d\d.{0,8})$").expect("the pattern is valid")
});

/// `None` if the sheet is not Moodle's.
pub fn read(sheet: &Sheet, wanted: Option<&str>) -> Option<Result<Columns, String>> {
    let identify = |(index, row): (usize, &Row)| {
        let is_full = row.texts().filter(|text| !text.is_empty()).count() >= 3;
        let id = IDENTIFIER.captures(&row.text(0))?[1].to_owned();
        is_full.then_some((index, id))
    };
    let ids: Vec<_> = sheet.rows.iter().enumerate().filter_map(identify).collect();
    let mut above = sheet.rows[..ids.first()?.0].iter();
    let header = above.rfind(|row| !row.text(0).is_empty())?;
    let rows: Vec<_> = ids.iter().map(|(index, _)| &sheet.rows[*index]).collect();
    let all =
        |column: usize, test: &dyn Fn(&str) -> bool| rows.iter().all(|row| test(&row.text(column)));

    let precedes_maximum = |&column: &usize| {
        let maximum = rows[0].text(column + 1);
        all(column, &|cell| {
            matches!(cell, "" | "-") || number(cell).is_some()
        }) && all(column + 1, &|cell| {
            cell == maximum && number(cell).is_some()
        }) && all(column + 2, &|cell| cell.starts_with(char::is_alphabetic))
    };
    let grade = match wanted {
        Some(title) => header.find(title).ok_or(format!("has no column `{title}`")),
        None => (header.find("Grade"))
            .or_else(|| (1..header.width()).rfind(precedes_maximum))
            .ok_or_else(|| {
                "has no column of grades before one of maximum grades\n  \
                 Give Moodle's grading worksheet of an assignment marked in points, or Canvas's gradebook."
                    .to_owned()
            }),
    };
    Some(grade.map(|grade| {
        let is_dates = |column| all(column, &|cell| DATE.is_match(cell));
        let last = (0..header.width()).rfind(|&column| !header.text(column).is_empty());
        let last = last.filter(|&last| last > grade + 3 && is_dates(last - 1) && !is_dates(last));
        let line = |((index, id), row): ((usize, String), &&Row)| {
            let details: Vec<_> = row.texts().take(grade).skip(1).collect();
            Line {
                row: index,
                id,
                name: row.text(1),
                teams: details.iter().skip(1).cloned().collect(),
                aliases: details,
            }
        };
        let maximum = header.find("Maximum grade").unwrap_or(grade + 1);
        Columns {
            site: Site::Moodle,
            title: header.text(grade),
            grade,
            maximum: rows[0].text(maximum),
            feedback: header.find("Feedback comments").or(last),
            lines: ids.into_iter().zip(&rows).map(line).collect(),
        }
    }))
}
