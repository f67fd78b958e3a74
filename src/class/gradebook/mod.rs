//! Writes grades into a copy of the gradebook that Canvas or Moodle exported.

mod canvas;
mod columns;
mod matching;
mod moodle;

use std::collections::BTreeMap;
use std::path::Path;

use self::columns::Columns;
pub use self::matching::Matching;
use self::matching::Owners;
pub use self::moodle::in_folder_name;
use super::canvas_groups::Users;
use super::error::ClassError;
use super::layout::Site;
use super::roster::Roster;
use super::sheet::{self, Sheet, number};
use crate::text;

/// Starts our part of a feedback cell. What a person wrote before it is kept.
const SIGNATURE: &str = "gridmark: ";
/// Canvas's mark for a student who need not do the assignment.
const EXCUSED: &str = "EX";

pub struct Gradebook {
    sheet: Sheet,
    columns: Columns,
    maximum: f64,
    has_decimal_comma: bool,
}

/// A gradebook whose rows have been given to the students of a roster.
pub struct MatchedGradebook {
    book: Gradebook,
    owners: Owners,
    matching: Matching,
}

/// A Moodle participant, and the file name of the student whose page is theirs.
pub struct Participant<'a> {
    pub name: &'a str,
    pub id: &'a str,
    pub file: &'a str,
}

pub struct Grade {
    pub score: f64,
    pub feedback: String,
}

/// By the student's file name.
pub type Grades<'a> = BTreeMap<&'a str, Grade>;

impl Gradebook {
    pub fn read(path: &Path, column: Option<&str>) -> Result<Self, ClassError> {
        Self::parse(&sheet::read_file(path)?, column)
            .map_err(|problem| ClassError::at(path, problem))
    }

    pub fn parse(bytes: &[u8], column: Option<&str>) -> Result<Self, String> {
        let read =
            |sheet: &Sheet| canvas::read(sheet, column).or_else(|| moodle::read(sheet, column));
        let (sheet, columns) = Sheet::recognise(bytes, read)?.ok_or(
            "is neither Canvas's gradebook, with `Student` and `ID`, nor Moodle's grading worksheet\n  \
             Give the CSV file as the site exported it.",
        )?;
        let (title, (maximum, points)) = (&columns.title, &columns.maximum);
        let Some(points) = points.filter(|&points| points > 0.0) else {
            let (title, maximum) = (text::escape(title), text::escape(maximum));
            return Err(format!(
                "the maximum of `{title}` is `{maximum}`, and scores cannot be scaled to that\n  \
                 It must be a number above zero, such as 40 or 1000.00."
            ));
        };
        // A spreadsheet may have dropped the maximum's decimals, and left those of other cells.
        let cells = sheet
            .rows
            .iter()
            .flat_map(|row| row.texts().skip(columns.grade));
        let numbers = [maximum.clone()]
            .into_iter()
            .chain(cells.filter(|cell| number(cell).is_some()));
        let mark = { numbers }.find_map(|cell| cell.chars().rfind(|c| ".,".contains(*c)));
        Ok(Self {
            has_decimal_comma: mark.map_or(sheet.delimiter == b';', |mark| mark == ','),
            maximum: points,
            sheet,
            columns,
        })
    }

    pub fn canvas_users(&self) -> Users {
        let lines = self
            .columns
            .lines
            .iter()
            .filter(|_| self.columns.site == Site::Canvas);
        lines
            .map(|line| (line.id.clone(), line.name.clone()))
            .collect()
    }

    /// Finds each student's rows, and notes in the roster who was late, if those say.
    pub fn match_with(self, roster: &mut Roster) -> MatchedGradebook {
        let (owners, matching) = matching::match_students(&self.columns, roster);
        let lines = owners.iter().zip(&self.columns.lines);
        let late: BTreeMap<_, _> = lines
            .filter_map(|(file, line)| Some((file.as_ref()?, line.is_late?)))
            .collect();
        for student in roster
            .submissions
            .iter_mut()
            .flat_map(|one| &mut one.students)
        {
            student.late = student.late.or(late.get(&student.file).copied());
        }
        let matching = Matching {
            column: text::escape(&self.columns.title),
            maximum: self.maximum,
            ..matching
        };
        MatchedGradebook {
            book: self,
            owners,
            matching,
        }
    }

    fn write(&mut self, sheet_row: usize, given: &Grade, max_score: f64) {
        let decimals = self
            .maximum
            .to_string()
            .split_once('.')
            .map_or(0, |(_, digits)| digits.len())
            .clamp(2, 5);
        let mut grade = scale(given.score, max_score, self.maximum, decimals);
        if self.columns.site == Site::Moodle {
            // Moodle refuses a grade above the maximum.
            grade = grade.min(self.maximum);
        }
        let mark = if self.has_decimal_comma { "," } else { "." };
        let grade = format!("{grade:.decimals$}").replace('.', mark);
        self.sheet
            .set(sheet_row, self.columns.grade, grade.as_bytes());
        if let Some(column) = self.columns.feedback {
            let old = self.sheet.rows[sheet_row].bytes(column);
            let ours = memchr::memmem::find(&old, SIGNATURE.as_bytes());
            let kept = old[..ours.unwrap_or(old.len())].trim_ascii_end();
            let new = SIGNATURE.to_owned() + &self.as_html(&given.feedback);
            let cell = [kept, new.as_bytes()].join(&b' ');
            self.sheet.set(sheet_row, column, cell.trim_ascii_start());
        }
    }

    /// Moodle shows feedback as HTML, whose entities also fit a file in any old code page.
    fn as_html(&self, text: &str) -> String {
        let escape = |c: char| match "<>&".contains(c) || !(c.is_ascii() || self.sheet.is_unicode) {
            true => format!("&#{};", u32::from(c)),
            false => c.to_string(),
        };
        text.chars().map(escape).collect()
    }
}

impl MatchedGradebook {
    /// Everyone with a submission, if this is Moodle's worksheet.
    pub fn participants(&self) -> Option<Vec<Participant<'_>>> {
        let lines = self.book.columns.lines.iter().zip(&self.owners);
        let participants = lines.filter_map(|(line, file)| {
            Some(Participant {
                name: &line.name,
                id: &line.id,
                file: file.as_ref()?,
            })
        });
        (self.book.columns.site == Site::Moodle).then(|| participants.collect())
    }

    /// The file to upload. Only the cells of students with a grade differ from the original's.
    pub fn fill(self, grades: &Grades, max_score: f64) -> (Vec<u8>, Matching) {
        let Self {
            mut book,
            owners,
            mut matching,
        } = self;

        for (line, file) in std::mem::take(&mut book.columns.lines).iter().zip(&owners) {
            let Some(file) = file.as_deref() else {
                continue;
            };
            let old = book.sheet.rows[line.row].text(book.columns.grade);
            if old.eq_ignore_ascii_case(EXCUSED) {
                matching.excused.push(line.label());
            } else if let Some(grade) = grades.get(file) {
                book.write(line.row, grade, max_score);
                matching.written += 1;
            }
        }
        (book.sheet.to_bytes(), matching)
    }
}

/// Rounding never lifts a score to full marks.
fn scale(score: f64, from: f64, to: f64, decimals: usize) -> f64 {
    let unit = 10_f64.powi(decimals as i32);
    let scaled = (score / from * to * unit).round();
    match score < from {
        true => scaled.min((to * unit).round() - 1.0).max(0.0) / unit,
        false => scaled / unit,
    }
}

#[cfg(test)]
mod tests {
    use super::scale;

    #[test]
    fn scaling_never_rounds_up_to_full_marks() {
        assert_eq!(scale(39.99, 40.0, 1.0, 2), 0.99);
        assert_eq!(scale(40.0, 40.0, 1.0, 2), 1.0);
        assert_eq!(scale(31.5, 40.0, 100.0, 2), 78.75);
        assert_eq!(scale(40.0, 40.0, 7.125, 3), 7.125);
    }
}
