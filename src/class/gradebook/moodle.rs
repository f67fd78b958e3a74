//! Finds the students and the grades in Moodle's grading worksheet.
//!
//! Its headers are in the teacher's language, so columns are known by their order and contents:
//! identifier, name and other details, status, group, marker, grade, maximum or scale, workflow
//! state, whether the grade may be changed, dates, and last the feedback. Several are optional.

use std::sync::LazyLock;

use regex::Regex;

use super::columns::{Columns, Line};
use crate::class::layout::Site;
use crate::class::names;
use crate::class::sheet::{self, Row, Sheet};

// In English, German, Spanish, French, Portuguese, Italian, Dutch, Czech and Polish.
const GROUP: [&str; 8] = [
    "Group", "Gruppe", "Grupo", "Groupe", "Gruppo", "Groep", "Skupina", "Grupa",
];
const DRAFT: [&str; 9] = [
    "draft",
    "entwurf",
    "borrador",
    "brouillon",
    "rascunho",
    "bozza",
    "concept",
    "návrh",
    "robocza",
];
const NO: [&str; 7] = ["no", "nein", "non", "não", "nee", "ne", "nie"];

static IDENTIFIER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\p{L}\D*([0-9]+)$").expect("the pattern is valid"));
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(-|.*\d{4}.*\d[:.h]\d\d.{0,8})$").expect("the pattern is valid")
});

/// `None` if the sheet is not Moodle's.
pub fn read(sheet: &Sheet, wanted: Option<&str>) -> Option<Result<Columns, String>> {
    let identifier = sheet
        .rows
        .iter()
        .find_map(|row| row.find("Identifier"))
        .unwrap_or(0);
    let identify = |(index, row): (usize, &Row)| {
        let is_full = row.texts().filter(|text| !text.is_empty()).count() >= 3;
        let id = IDENTIFIER.captures(&row.text(identifier))?[1].to_owned();
        is_full.then_some((index, id))
    };
    let ids: Vec<_> = sheet.rows.iter().enumerate().filter_map(identify).collect();
    let mut above = sheet.rows[..ids.first()?.0].iter();
    let header = above.rfind(|row| !row.text(identifier).is_empty())?;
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
    Some(grade.and_then(|grade| {
        if header.find("Scale") == Some(grade + 1) || rows[0].text(grade + 1).contains('\n') {
            return Err(
                "is of an assignment graded on a scale, whose items are not points\n  \
                        Set its grade type to Point and download the worksheet again, or enter the \
                        grades from grades.csv."
                    .to_owned(),
            );
        }
        let is_dates = |column| all(column, &|cell| DATE.is_match(cell));
        let last = (0..header.width()).rfind(|&column| !header.text(column).is_empty());
        let last = last.filter(|&last| last > grade + 3 && is_dates(last - 1) && !is_dates(last));
        let (name, group) = (
            header.find("Full name").unwrap_or(1),
            header.find_any(&GROUP),
        );
        let status = header
            .find("Status")
            .unwrap_or(group.unwrap_or(grade).saturating_sub(1));
        let may_change = header
            .find("Grade can be changed")
            .map_or([grade + 2, grade + 3], |column| [column; 2]);
        let is_english = header.find("Identifier").is_some() && header.find("Status").is_some();
        let line = |((index, id), row): ((usize, String), &&Row)| {
            let status = row.text(status);
            let is_no = |column: &usize| NO.contains(&&*row.text(*column).to_lowercase());
            Line {
                row: index,
                id,
                name: row.text(name),
                aliases: row.texts().take(grade).skip(1).collect(),
                group: group
                    .or(grade.checked_sub(1).filter(|&c| c > 1))
                    .map(|c| row.text(c))
                    .unwrap_or_default(),
                is_late: is_english
                    .then(|| status.split(" - ").any(|part| part.ends_with(" late"))),
                is_draft: names::words(&status)
                    .take(2)
                    .any(|word| DRAFT.contains(&&*word)),
                is_locked: may_change.iter().any(is_no),
            }
        };
        let maximum = rows[0].text(header.find("Maximum grade").unwrap_or(grade + 1));
        Ok(Columns {
            site: Site::Moodle,
            title: header.text(grade),
            grade,
            maximum: (maximum.clone(), number(&maximum)),
            feedback: header.find("Feedback comments").or(last),
            has_groups: group.is_some(),
            lines: ids.into_iter().zip(&rows).map(line).collect(),
        })
    }))
}

/// Moodle writes up to five decimals and never groups thousands, though a spreadsheet may.
fn number(text: &str) -> Option<f64> {
    sheet::decimal(text).or_else(|| sheet::number(text))
}

/// A name as Moodle writes it in the name of a folder.
pub fn in_folder_name(name: &str) -> String {
    let is_dropped = |c: char| c.is_control() || "&<>\"`|':\\/".contains(c);
    name.replace('_', " ").replace(is_dropped, "")
}
