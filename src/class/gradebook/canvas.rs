//! Finds the students and the assignment in a gradebook that Canvas exported.

use super::columns::{Columns, Line};
use crate::class::layout::Site;
use crate::class::names::fold;
use crate::class::sheet::{Row, Sheet, number};

const POINTS: &str = "Points Possible";
const NAMES: [&str; 3] = ["Student", "LastName", "FirstName"];
const OTHER_IDS: [&str; 2] = ["SIS User ID", "SIS Login ID"];

/// `None` if the sheet is not Canvas's.
pub fn read(sheet: &Sheet, wanted: Option<&str>) -> Option<Result<Columns, String>> {
    let is_header = |row: &Row| row.find_any(&NAMES).is_some();
    let mut rows = sheet.rows.iter().enumerate();
    let (top, id) =
        rows.find_map(|(top, row)| Some((top, row.find("ID").filter(|_| is_header(row))?)))?;
    let header = &sheet.rows[top];
    let Some((_, points)) = rows.find(|(_, row)| row.find(POINTS).is_some()) else {
        let why = format!("has no `{POINTS}` row, which gives the maximum; export it again");
        return Some(Err(why));
    };
    let names: Vec<_> = NAMES.iter().filter_map(|name| header.find(name)).collect();
    let mut other_ids: Vec<_> = OTHER_IDS.iter().filter_map(|id| header.find(id)).collect();
    // A course may keep GitHub logins in a column of notes, which has no points.
    let is_github = |&column: &usize| {
        fold(&header.text(column)).contains("github") && points.text(column).is_empty()
    };
    other_ids.extend((0..header.width()).filter(is_github));
    let line = |(index, row): (usize, &Row)| Line {
        row: index,
        // A data tool reads this column as decimals, because of the blank beside `Points Possible`.
        id: row.text(id).trim_end_matches(".0").to_owned(),
        name: names
            .iter()
            .map(|&column| row.text(column))
            .collect::<Vec<_>>()
            .join(", "),
        aliases: other_ids.iter().map(|&column| row.text(column)).collect(),
        ..Line::default()
    };
    let lines = sheet.rows.iter().enumerate().skip(top + 1).map(line);
    Some(assignment(header, points, wanted).map(|grade| Columns {
        site: Site::Canvas,
        title: header.text(grade),
        grade,
        maximum: (points.text(grade), number(&points.text(grade))),
        has_groups: false,
        feedback: None,
        lines: lines.filter(|line| !line.id.is_empty()).collect(),
    }))
}

/// An assignment's column is headed `Title (id)` and has its points; a total has none.
fn assignment(header: &Row, points: &Row, wanted: Option<&str>) -> Result<usize, String> {
    let has_points = |&column: &usize| {
        let cell = points.text(column);
        number(&cell).is_some() || cell.starts_with(|c: char| c.is_ascii_digit())
    };
    let all: Vec<_> = (0..header.width()).filter(has_points).collect();
    let is_named = |column: usize, wanted: &str| {
        let heading = header.text(column);
        let (title, id) = heading.rsplit_once('(').unwrap_or((&heading, ""));
        [&*heading, title, id].map(fold).contains(&fold(wanted))
    };
    let exact = |column: &usize| Some(&*header.text(*column)) == wanted;
    let mut chosen: Vec<_> = all.iter().copied().filter(exact).collect();
    if chosen.is_empty() {
        let fits = |column: &usize| wanted.is_none_or(|wanted| is_named(*column, wanted));
        chosen.extend(all.iter().copied().filter(fits));
    }
    let listed = |columns: &[usize]| {
        let titles: Vec<_> = columns.iter().map(|&column| header.text(column)).collect();
        format!("\n  Choose with --column: {}", titles.join("; "))
    };
    match (&chosen[..], wanted) {
        ([only], _) => Ok(*only),
        _ if all.is_empty() => Err(format!("has no assignment with `{POINTS}`")),
        ([], Some(wanted)) => Err(format!("has no assignment `{wanted}`{}", listed(&all))),
        (several, _) => Err(format!("has several assignments{}", listed(several))),
    }
}
