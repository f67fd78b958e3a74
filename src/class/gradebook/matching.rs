//! Decides which rows of a gradebook are whose. Where there is doubt, no row is anyone's.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::columns::{Columns, Line};
use super::moodle::in_folder_name;
use crate::class::layout::{ANONYMOUS, Site};
use crate::class::names::{self, are_alike, fold};
use crate::class::roster::{Roster, Submission};
use crate::class::student::Student;
use crate::text::count;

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
    /// Each time that several rows or several submissions fitted, a sentence naming them.
    pub ambiguous: Vec<String>,
    /// What to check before the upload, such as drafts and locked grades.
    pub flagged: Vec<String>,
}

impl Matching {
    /// What to show the assistant, each list under its title.
    pub fn lists(&self) -> [(&'static str, &[String]); 5] {
        [
            (
                "Not written in the gradebook, as more than one fits",
                &self.ambiguous,
            ),
            ("Not matched in the gradebook", &self.not_in_gradebook),
            ("In the gradebook, with no submission", &self.not_in_export),
            ("Excused in the gradebook, and left so", &self.excused),
            ("Check in the gradebook", &self.flagged),
        ]
    }
}

/// For each line of the gradebook, the file name of the student whose grade goes there.
pub type Owners = Vec<Option<String>>;

/// Places in the gradebook's list of lines.
type Lines = BTreeSet<usize>;

/// The lines that fit a student.
struct Fit {
    lines: Lines,
    /// Whether they are the members of one group, and so all rightly get the grade.
    is_group: bool,
}

pub fn match_students(columns: &Columns, roster: &Roster) -> (Owners, Matching) {
    let (finder, lines) = (Finder::new(columns, roster), &columns.lines);
    let mut fits = Vec::new();
    let mut claims = vec![Vec::new(); lines.len()];
    for submission in &roster.submissions {
        for student in &submission.students {
            let fit = finder.fit(submission, student);
            fit.lines
                .iter()
                .for_each(|&line| claims[line].push(student));
            fits.push((submission, student, fit));
        }
    }
    let (mut owners, mut matching) = (vec![None; lines.len()], Matching::default());
    let mut canvas_groups = 0;
    for (submission, student, fit) in fits {
        let is_doubtful = !fit.is_group && (fit.lines.len() > 1 || submission.other_id().is_some());
        if is_doubtful {
            let rows: Vec<_> = fit.lines.iter().map(|&line| lines[line].label()).collect();
            let (name, rows) = (student.label(), rows.join(" or "));
            matching
                .ambiguous
                .push(format!("{name} may or may not be {rows}"));
        }
        let own = fit
            .lines
            .iter()
            .filter(|&&line| !is_doubtful && claims[line].len() == 1);
        if own.clone().next().is_none() {
            matching.not_in_gradebook.push(student.label());
        }
        for &place in own {
            let line = &lines[place];
            owners[place] = Some(student.file.clone());
            matching.flagged.extend(flags(student, line, fit.is_group));
            let is_canvas = (student.site, columns.site) == (Site::Canvas, Site::Canvas);
            canvas_groups += usize::from(is_canvas && !are_alike(&student.name, &line.name));
        }
    }
    for (line, students) in lines.iter().zip(&claims) {
        let names: Vec<_> = students.iter().map(|student| student.label()).collect();
        match names.len() {
            0 => matching.not_in_export.push(line.label()),
            1 => {}
            _ => {
                (matching.ambiguous).push(format!("{} fits {}", line.label(), names.join(" and ")))
            }
        }
    }
    if canvas_groups > 0 {
        matching.flagged.push(format!(
            "{} under a name other than the student's, as a group's is. Its grade is in one \
             member's row, and Canvas's import gives it to the others, who are listed as having \
             no submission.",
            count(canvas_groups, "submission") + if canvas_groups == 1 { " is" } else { " are" }
        ));
    }
    (owners, matching)
}

/// What the assistant should know about a row that gets this student's grade.
fn flags(student: &Student, line: &Line, is_group: bool) -> Vec<String> {
    let shares_a_word = || names::words(&student.name).any(|word| fold(&line.name).contains(&word));
    // Under blind marking, the folders are all named `Participant`.
    let is_renamed =
        student.site == Site::Moodle && !is_group && student.name.contains(' ') && !shares_a_word();
    let flags = [
        (
            line.is_draft,
            "it is a draft, which was never submitted".to_owned(),
        ),
        (
            line.is_locked,
            "the grade is locked, and Moodle skips it until it is unlocked".to_owned(),
        ),
        (
            is_renamed,
            format!("the export calls this id {}", student.name),
        ),
        (
            student.id.is_empty(),
            "everyone who is in no group shares one submission".to_owned(),
        ),
    ];
    let raised = flags.into_iter().filter(|(is_raised, _)| *is_raised);
    raised
        .map(|(_, why)| format!("{}: {why}", line.label()))
        .collect()
}

/// The gradebook's lines, by each thing that could identify them.
struct Finder<'a> {
    site: Site,
    lines: &'a [Line],
    ids: Index,
    aliases: Index,
    names: Index,
    /// Empty unless the assignment is handed in by groups.
    groups: Index,
}

#[derive(Default)]
struct Index(BTreeMap<String, Lines>);

impl Index {
    fn new(lines: &[Line], keys: impl Fn(&Line) -> Vec<String>) -> Self {
        let mut index = Self::default();
        for (place, line) in lines.iter().enumerate() {
            for key in keys(line).into_iter().filter(|key| !key.is_empty()) {
                index.0.entry(key).or_default().insert(place);
            }
        }
        index
    }

    fn get(&self, key: &str) -> Lines {
        self.0.get(key).cloned().unwrap_or_default()
    }
}

impl<'a> Finder<'a> {
    fn new(columns: &'a Columns, roster: &Roster) -> Self {
        let lines = &columns.lines[..];
        // Since 4.1, Moodle escapes a group's name for HTML before it drops the ampersand.
        let spellings = |line: &Line| {
            [line.group.clone(), line.group.replace('&', "&amp;")]
                .map(|name| in_folder_name(&name))
                .into()
        };
        let mut groups = Index::new(lines, spellings);
        let is_named =
            |one: &Submission| one.site == Site::Moodle && groups.0.contains_key(&one.name);
        if !columns.has_groups && !roster.submissions.iter().any(is_named) {
            groups = Index::default();
        }
        Self {
            site: columns.site,
            lines,
            ids: Index::new(lines, |line| vec![line.id.to_lowercase()]),
            aliases: Index::new(lines, |line| {
                line.aliases.iter().map(|a| a.to_lowercase()).collect()
            }),
            names: Index::new(lines, |line| names::orders(&line.name)),
            groups,
        }
    }

    fn fit(&self, submission: &Submission, student: &Student) -> Fit {
        let id = |text: &str| self.ids.get(&text.to_lowercase());
        let alias = |text: &str| self.aliases.get(&text.to_lowercase());
        let lines = match student.site {
            Site::Moodle if self.site == Site::Moodle => {
                return self.fit_moodle(&submission.name, &student.id);
            }
            Site::Canvas
                if self.site == Site::Canvas
                    && student.name != format!("{ANONYMOUS}{}", student.id) =>
            {
                &id(&student.id) | &id(submission.other_id().unwrap_or_default())
            }
            // Another site's number for a student says nothing about this site's.
            Site::Canvas | Site::Moodle => Lines::new(),
            Site::Plain => &id(&student.id) | &alias(&student.id),
            Site::Gradescope => {
                &alias(&student.id) | &alias(student.email.as_deref().unwrap_or_default())
            }
            // The roster's word comes first: a GitHub login may be someone else's login here.
            Site::Classroom if student.name != student.id => {
                &alias(&student.name) | &self.names.get(&fold(&student.name))
            }
            Site::Classroom => &alias(&student.id) | &alias(&submission.name),
        };
        Fit {
            lines,
            is_group: false,
        }
    }

    /// A group's folder bears the group's id, which may also be some participant's. Before Moodle
    /// 4.1, each member had a copy of it, named `GROUP-MEMBER`, with their own id.
    fn fit_moodle(&self, name: &str, id: &str) -> Fit {
        let (by_id, members) = (self.ids.get(id), self.groups.get(name));
        let is_own = |&line: &usize| {
            let line = &self.lines[line];
            name == in_folder_name(&line.name)
                || name.starts_with(&in_folder_name(&format!("{}-", line.group)))
        };
        if self.groups.0.is_empty() || (members.is_empty() && by_id.iter().any(is_own)) {
            return Fit {
                lines: by_id,
                is_group: false,
            };
        }
        let groups: BTreeSet<_> = members
            .iter()
            .map(|&line| &self.lines[line].group)
            .collect();
        Fit {
            is_group: groups.len() == 1,
            lines: members,
        }
    }
}
