//! Writes grades into a copy of the gradebook that Canvas or Moodle exported.

mod canvas;
mod moodle;
mod sheet;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Serialize;

use self::sheet::{DELIMITERS, Sheet, number};
use super::layout::Site;
use super::roster::Student;
use super::{ClassError, Row, Summary, fold};
use crate::report::class::feedback;
use crate::text;

const LARGEST_MIB: u64 = 64;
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

/// Where a site keeps things.
struct Columns {
    site: Site,
    title: String,
    grade: usize,
    maximum: String,
    feedback: Option<usize>,
    lines: Vec<Line>,
}

/// A student in the gradebook.
struct Line {
    row: usize,
    id: String,
    name: String,
    /// What else they go by, such as a login.
    aliases: Vec<String>,
    /// Cells that may name their group.
    teams: Vec<String>,
}

/// How the class and the gradebook fitted together.
#[derive(Default, Serialize)]
pub struct Matching {
    pub column: String,
    pub maximum: f64,
    pub written: usize,
    /// Students who handed something in, and have no row that is theirs alone.
    pub not_in_gradebook: Vec<String>,
    /// Rows with no submission.
    pub not_in_export: Vec<String>,
    pub excused: Vec<String>,
}

impl Gradebook {
    pub fn read(path: &Path, column: Option<&str>) -> Result<Self, ClassError> {
        let mut bytes = Vec::new();
        let most = LARGEST_MIB << 20;
        let read = File::open(path).and_then(|file| file.take(most + 1).read_to_end(&mut bytes));
        if read.map_err(|error| ClassError::unreadable(path, error))? as u64 > most {
            return Err(ClassError::at(
                path,
                format!("is larger than {LARGEST_MIB} MiB"),
            ));
        }
        Self::parse(&bytes, column).map_err(|problem| ClassError::at(path, problem))
    }

    fn parse(bytes: &[u8], column: Option<&str>) -> Result<Self, String> {
        let mut problem = None;
        for delimiter in DELIMITERS {
            let found = Sheet::parse(bytes, delimiter).map(|sheet| {
                let columns = canvas::read(&sheet, column).or_else(|| moodle::read(&sheet, column));
                columns.map(|columns| (sheet, columns))
            });
            match found {
                Ok(Some((sheet, Ok(columns)))) => return Self::new(sheet, columns),
                Ok(Some((_, Err(why)))) | Err(why) => problem = problem.or(Some(why)),
                Ok(None) => {}
            }
        }
        Err(problem.unwrap_or_else(|| {
            "is neither Canvas's gradebook, with `Student` and `ID`, nor Moodle's grading worksheet\n  \
             Give the CSV file as the site exported it."
                .to_owned()
        }))
    }

    fn new(sheet: Sheet, columns: Columns) -> Result<Self, String> {
        let Columns { title, maximum, .. } = &columns;
        let Some(points) = number(maximum).filter(|&points| points > 0.0) else {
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
        let numbers = [maximum.clone()].into_iter().chain(cells);
        let mut numbers = numbers.filter(|cell| number(cell).is_some());
        let mark = numbers.find_map(|cell| cell.chars().rfind(|c| ".,".contains(*c)));
        drop(numbers);
        Ok(Self {
            has_decimal_comma: mark.map_or(sheet.delimiter == b';', |mark| mark == ','),
            maximum: points,
            sheet,
            columns,
        })
    }

    /// The file to upload. Only the cells of students with a grade differ from the original's.
    pub fn fill(mut self, summary: &Summary) -> (Vec<u8>, Matching) {
        let mut matching = Matching {
            column: text::escape(&self.columns.title),
            maximum: self.maximum,
            ..Matching::default()
        };
        let lines = std::mem::take(&mut self.columns.lines);
        let finder = Finder::new(self.columns.site, &lines);
        let mut claims = vec![Vec::new(); lines.len()];
        for row in &summary.students {
            let found = finder.lines_of(&row.student);
            if found.is_empty() {
                matching.not_in_gradebook.push(named(&row.student));
            }
            found.into_iter().for_each(|line| claims[line].push(row));
        }
        for (line, rows) in lines.iter().zip(claims) {
            let name = text::escape(format!("{} ({})", line.name, line.id));
            let old = self.sheet.rows[line.row].text(self.columns.grade);
            match rows[..] {
                [] => matching.not_in_export.push(name),
                [_] if old.eq_ignore_ascii_case(EXCUSED) => matching.excused.push(name),
                [row] => matching.written += usize::from(self.write(line, row, summary.max_score)),
                _ => (matching.not_in_gradebook).extend(rows.iter().map(|r| named(&r.student))),
            }
        }
        (self.sheet.to_bytes(), matching)
    }

    fn write(&mut self, line: &Line, row: &Row, max_score: f64) -> bool {
        let Some(score) = row.score else {
            return false;
        };
        let mut grade = scale(score, max_score, self.maximum);
        if self.columns.site == Site::Moodle {
            // Moodle refuses a grade above the maximum.
            grade = grade.min(self.maximum);
        }
        let mark = if self.has_decimal_comma { "," } else { "." };
        let grade = format!("{grade:.2}").replace('.', mark);
        (self.sheet).set(line.row, self.columns.grade, grade.as_bytes());
        if let Some(column) = self.columns.feedback {
            let old = self.sheet.rows[line.row].bytes(column);
            let ours = memchr::memmem::find(&old, SIGNATURE.as_bytes());
            let kept = old[..ours.unwrap_or(old.len())].trim_ascii_end();
            let new = SIGNATURE.to_owned() + &self.as_html(&feedback(row, max_score));
            let cell = [kept, new.as_bytes()].join(&b' ');
            self.sheet.set(line.row, column, cell.trim_ascii_start());
        }
        true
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

fn named(student: &Student) -> String {
    match student.name == student.id {
        true => student.name.clone(),
        false => format!("{} ({})", student.name, student.id),
    }
}

/// To hundredths. Rounding never lifts a score to full marks.
fn scale(score: f64, from: f64, to: f64) -> f64 {
    let scaled = (score / from * to * 100.0).round() / 100.0;
    match score < from {
        true => scaled.min(to - 0.01).max(0.0),
        false => scaled,
    }
}

/// The gradebook's lines, by each thing that could identify them.
struct Finder {
    site: Site,
    ids: Index,
    aliases: Index,
    teams: Index,
}

type Index = BTreeMap<String, BTreeSet<usize>>;

impl Finder {
    fn new(site: Site, lines: &[Line]) -> Self {
        let index = |keys: &dyn Fn(&Line) -> Vec<String>| {
            let mut index = Index::new();
            for (place, line) in lines.iter().enumerate() {
                for key in keys(line).into_iter().filter(|key| !key.is_empty()) {
                    index.entry(key).or_default().insert(place);
                }
            }
            index
        };
        Self {
            site,
            ids: index(&|line| vec![line.id.to_lowercase()]),
            aliases: index(&|line| line.aliases.iter().map(|a| a.to_lowercase()).collect()),
            teams: index(&|line| line.teams.iter().map(|team| fold(team)).collect()),
        }
    }

    fn lines_of(&self, student: &Student) -> BTreeSet<usize> {
        let get = |index: &Index, key: &str| index.get(key).cloned().unwrap_or_default();
        let id = student.id.to_lowercase();
        if student.site == self.site {
            // Moodle names a group's folder for the group, with an id that could be anyone's.
            let team = get(&self.teams, &fold(&student.name));
            return if team.is_empty() {
                get(&self.ids, &id)
            } else {
                team
            };
        }
        // Another site's number for a student says nothing about this site's.
        let email = student.email.as_deref().unwrap_or_default().to_lowercase();
        let found = match student.site {
            Site::Plain => &get(&self.ids, &id) | &get(&self.aliases, &id),
            Site::Gradescope => &get(&self.aliases, &id) | &get(&self.aliases, &email),
            Site::Canvas | Site::Moodle => BTreeSet::new(),
        };
        if found.len() == 1 {
            found
        } else {
            BTreeSet::new()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::scale;

    #[test]
    fn scaling_never_rounds_up_to_full_marks() {
        assert_eq!(scale(39.99, 40.0, 1.0), 0.99);
        assert_eq!(scale(40.0, 40.0, 1.0), 1.0);
        assert_eq!(scale(31.5, 40.0, 100.0), 78.75);
    }
}
