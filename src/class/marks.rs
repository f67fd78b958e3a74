//! Reads the sheet of marks that the staff fill in: manual groups, adjustments and reasons.

use std::collections::BTreeMap;
use std::path::Path;

use super::error::ClassError;
use super::lookup::{Lookup, Target};
use super::names::fold;
use super::points::{Adjustment, Amount, Mark, full_marks};
use super::sheet::{self, Row, Sheet, decimal};
use crate::grade::{Grader, round};
use crate::text;

/// The columns that we fill in on a blank sheet. One for each manual group follows, then [`LAST`].
pub const FIRST: [&str; 3] = ["student", "id", "late"];
pub const LAST: [&str; 2] = ["adjust", "reason"];
/// Past this many faulty rows, the rest are only counted.
const MOST_PROBLEMS: usize = 20;

pub struct Marks {
    /// The manual groups, each with no score.
    pub blank: Vec<Mark>,
    /// With the manual groups.
    pub max_score: f64,
    /// By the student's file name.
    entries: BTreeMap<String, Entry>,
    pub warnings: Vec<String>,
}

#[derive(Clone)]
struct Entry {
    row: usize,
    marks: Vec<Mark>,
    adjustment: Option<Adjustment>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Column {
    Name,
    Id,
    Late,
    /// By its place among the manual groups.
    Group(usize),
    Adjust,
    Reason,
}

/// Where each column in use is.
type Columns = BTreeMap<Column, usize>;

impl Marks {
    /// No marks yet. Under `--only`, a manual group counts only if it is named.
    pub fn new(grader: &Grader) -> Self {
        let only = &grader.options.only;
        let groups = grader.suite.groups.iter();
        let manual =
            groups.filter(|group| group.manual && (only.is_empty() || only.contains(&group.name)));
        let blank: Vec<_> = manual
            .map(|group| Mark {
                group: text::escape(&group.name),
                score: None,
                max_score: group.points,
            })
            .collect();
        Self {
            max_score: full_marks(grader.rubric.max_score, &blank),
            blank,
            entries: BTreeMap::new(),
            warnings: Vec::new(),
        }
    }

    pub(super) fn of(&self, student_file: &str) -> (Vec<Mark>, Option<Adjustment>) {
        match self.entries.get(student_file) {
            Some(entry) => (entry.marks.clone(), entry.adjustment.clone()),
            None => (self.blank.clone(), None),
        }
    }

    pub fn read(&mut self, path: &Path, students: &Lookup) -> Result<(), ClassError> {
        let bytes = sheet::read_file(path)?;
        self.parse(&bytes, students)
            .map_err(|problem| ClassError::at(path, problem))?;
        for warning in &mut self.warnings {
            *warning = text::escape(format!("{}: {warning}", path.display()));
        }
        Ok(())
    }

    fn parse(&mut self, bytes: &[u8], students: &Lookup) -> Result<(), String> {
        // A title above the headings may hold one such word, but not two.
        let is_header = |row: &Row| {
            let known: Vec<_> = row
                .texts()
                .filter_map(|heading| self.column(&heading))
                .collect();
            known.iter().any(|column| *column <= Column::Id)
                && row.texts().filter(|text| !text.is_empty()).count() > 1
        };
        let find_header = |sheet: &Sheet| sheet.rows.iter().position(is_header).map(Ok);
        let (sheet, top) = Sheet::recognise(bytes, find_header)?.ok_or(
            "has no row of headings with `student` or `id`, and a column of marks\n  \
             Start from the marks.csv among the results.",
        )?;
        let (header, rows) = (&sheet.rows[top], &sheet.rows[top + 1..]);
        let columns = self.columns(header, rows)?;
        let mut problems = Vec::new();
        for row in rows {
            if let Err(problem) = self.add(row, &columns, header, students) {
                problems.push(text::escape(format!("row {}: {problem}", row.number)));
            }
        }
        if problems.len() > MOST_PROBLEMS {
            let more = problems.split_off(MOST_PROBLEMS).len();
            problems.push(format!("and {more} more"));
        }
        match problems.is_empty() {
            true => Ok(()),
            false => Err(problems.join("\n  ")),
        }
    }

    fn column(&self, heading: &str) -> Option<Column> {
        // People add what a group is worth, as in `Style (5)` or `Style / 5`.
        let bare = fold(heading.split(['(', '[', '/']).next().unwrap_or_default());
        let group = |wanted: &str| {
            self.blank
                .iter()
                .position(|mark| fold(&mark.group) == wanted)
        };
        let exact = self.blank.iter().position(|mark| mark.group == heading);
        Some(match (exact.or(group(&bare)), &*bare) {
            (Some(place), _) => Column::Group(place),
            (_, "student" | "name" | "fullname" | "studentname") => Column::Name,
            (_, "id" | "studentid" | "login" | "email") => Column::Id,
            (_, "late") => Column::Late,
            (_, "adjust" | "adjustment") => Column::Adjust,
            (_, "reason") => Column::Reason,
            _ => return None,
        })
    }

    fn columns(&mut self, header: &Row, rows: &[Row]) -> Result<Columns, String> {
        let mut columns = Columns::new();
        for (place, heading) in header.texts().enumerate() {
            let shown = text::escape(&heading);
            match self.column(&heading) {
                Some(column) => match *columns.entry(column).or_insert(place) {
                    first if first != place && column > Column::Late => {
                        return Err(format!(
                            "row {}: there are two columns for `{shown}`",
                            header.number
                        ));
                    }
                    _ => {}
                },
                None if rows.iter().all(|row| row.text(place).is_empty()) => {}
                None => {
                    let known = self.blank.iter().map(|mark| &*mark.group).chain(LAST);
                    let known: Vec<_> = known.collect();
                    let hint = match text::nearest(&heading, known.iter().copied()) {
                        Some(near) => format!("did you mean `{near}`?"),
                        None => format!("marks go under {}", known.join(", ")),
                    };
                    self.warnings
                        .push(format!("the column `{heading}` was not used; {hint}"));
                }
            }
        }
        Ok(columns)
    }

    fn add(
        &mut self,
        row: &Row,
        columns: &Columns,
        header: &Row,
        students: &Lookup,
    ) -> Result<(), String> {
        let cell = |column| {
            columns
                .get(&column)
                .map(|&place| row.text(place))
                .unwrap_or_default()
        };
        // A decimal comma that is not in quotes pushes every later cell to the right.
        let named = (0..header.width()).rfind(|&place| !header.text(place).is_empty());
        if let Some(extra) = row
            .texts()
            .skip(named.map_or(0, |last| last + 1))
            .find(|text| !text.is_empty())
        {
            return Err(format!(
                "`{extra}` is under no heading; put a cell with a comma in quotes"
            ));
        }
        let mut marks = self.blank.clone();
        for (place, mark) in marks.iter_mut().enumerate() {
            mark.score = read_mark(&cell(Column::Group(place)), mark)?;
        }
        let reason = cell(Column::Reason);
        let adjustment = Adjustment::new(None, self.read_adjust(&cell(Column::Adjust))?, &reason);
        if adjustment.is_none() && marks.iter().all(|mark| mark.score.is_none()) {
            return Ok(());
        }
        if reason.contains(char::REPLACEMENT_CHARACTER) {
            self.warnings.push(format!(
                "row {}: the reason is not valid text; save the sheet as CSV UTF-8",
                row.number
            ));
        }
        let entry = Entry {
            row: row.number,
            marks,
            adjustment,
        };
        for student in identify(&cell(Column::Name), &cell(Column::Id), students)?.students {
            if let Some(first) = self.entries.insert(student.file.clone(), entry.clone()) {
                return Err(format!(
                    "{} already has marks in row {}",
                    student.label(),
                    first.row
                ));
            }
        }
        Ok(())
    }

    fn read_adjust(&self, typed: &str) -> Result<Option<Amount>, String> {
        let most = self.max_score;
        match Amount::parse(typed) {
            _ if typed.is_empty() => Ok(None),
            None => Err(format!(
                "`{typed}` under adjust is neither points nor a percentage, such as -2 or -10%"
            )),
            Some(Amount::Points(points)) if points.abs() > most => Err(format!(
                "`{typed}` under adjust is out of range: full marks are {most}"
            )),
            Some(Amount::Percent(percent)) if percent.abs() > 100.0 => Err(format!(
                "`{typed}` under adjust is out of range: it is more than 100%"
            )),
            amount => Ok(amount),
        }
    }
}

/// `4`, `4/5` or `80%`.
fn read_mark(
    typed: &str,
    Mark {
        group, max_score, ..
    }: &Mark,
) -> Result<Option<f64>, String> {
    let own = match typed.split_once('/') {
        Some((own, out_of)) if decimal(out_of.trim()) == Some(*max_score) => own.trim(),
        _ => typed,
    };
    let points = match Amount::parse(own) {
        _ if typed.is_empty() => return Ok(None),
        Some(Amount::Points(points)) => points,
        Some(Amount::Percent(percent)) => max_score * percent / 100.0,
        None => {
            return Err(format!(
                "`{typed}` under {group} is not a number from 0 to {max_score}"
            ));
        }
    };
    match (0.0..=*max_score).contains(&points) {
        true => Ok(Some(round(points.abs()))),
        false => Err(format!(
            "`{typed}` under {group} is out of range: it is from 0 to {max_score}"
        )),
    }
}

/// The id decides, and the name settles a tie. Where they point to different students, neither does.
fn identify<'a>(name: &str, id: &str, students: &Lookup<'a>) -> Result<Target<'a>, String> {
    let (by_name, by_id) = (students.find(name), students.find(id));
    // A spreadsheet turns a long id into 1.23457E+11.
    let has_id = !id.is_empty() && !id.to_lowercase().contains("e+");
    let mut found = if has_id { by_id } else { by_name.clone() };
    if has_id && !found.is_empty() && !by_name.is_empty() {
        found.retain(|target| by_name.contains(target));
        if found.is_empty() {
            return Err(format!(
                "the name `{name}` and the id `{id}` are different students'"
            ));
        }
    }
    let typed = if has_id { id } else { name };
    match &found[..] {
        [only] => Ok(only.clone()),
        [] if typed.is_empty() => Err("it has marks, but no name or id".to_owned()),
        [] if typed.contains(char::REPLACEMENT_CHARACTER) => Err(format!(
            "`{typed}` is not valid text; save the sheet as CSV UTF-8"
        )),
        [] if has_id && !name.is_empty() => Err(format!(
            "`{name}`, with the id `{id}`, matches nobody in the export"
        )),
        [] => Err(format!("`{typed}` matches nobody in the export")),
        several => {
            let files: Vec<_> = several
                .iter()
                .map(|target| &*target.students[0].file)
                .collect();
            Err(format!(
                "`{typed}` could be several students; as the id, write {}",
                files.join(" or ")
            ))
        }
    }
}

/// Whether a sheet is one of our blank ones, so that writing over it loses nobody's work.
pub fn is_blank(bytes: &[u8]) -> bool {
    let check = |sheet: &Sheet| {
        let (header, rows) = sheet.rows.split_first()?;
        let is_empty = |row: &Row| row.texts().skip(FIRST.len()).all(|text| text.is_empty());
        (header.texts().take(FIRST.len()).eq(FIRST) && rows.iter().all(is_empty)).then_some(Ok(()))
    };
    matches!(Sheet::recognise(bytes, check), Ok(Some(_)))
}
