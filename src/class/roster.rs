//! Sorts an export into submissions and their students. What belongs to nobody is listed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::export::{Item, Kind};
use super::layout::{self, Label, Site};
use super::submitters::{self, Submitter, Submitters};
use super::{ClassError, Export, Fingerprint};
use crate::submission::archive::{self, Budget};
use crate::text;
use crate::text::some_of;

/// How many folders may be wrapped around a class.
const MOST_WRAPPERS: usize = 4;
/// Files that lie beside a class, and that nobody hands in as a program.
const PAPERWORK: [&str; 9] = [
    "csv", "tsv", "xls", "xlsx", "json", "toml", "yml", "yaml", "md",
];
const DOCUMENTS: [&str; 6] = ["pdf", "txt", "doc", "docx", "odt", "html"];

#[derive(Default)]
pub struct Roster {
    pub submissions: Vec<Submission>,
    pub strays: Vec<Stray>,
    /// How many files and folders beside the submissions an operating system or a tool left.
    pub litter: usize,
    pub warnings: Vec<String>,
}

/// One program to grade, and the students who get its grade.
pub struct Submission {
    pub site: Site,
    /// What the export calls it.
    pub name: String,
    pub students: Vec<Student>,
    pub pieces: Vec<Piece>,
}

pub struct Piece {
    pub item: Item,
    pub label: Label,
}

/// Its texts are free of control characters.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Student {
    pub name: String,
    pub id: String,
    pub email: Option<String>,
    pub site: Site,
    /// Only Canvas says.
    pub late: Option<bool>,
    /// The name of this student's files among the results. It is theirs alone.
    pub file: String,
}

/// Something in the export that was not graded.
#[derive(Clone, Debug, Serialize)]
pub struct Stray {
    pub path: String,
    pub reason: &'static str,
}

impl Roster {
    /// `ours` are this run's own paths, which may lie in the export. `scratch` is a spare folder.
    pub fn read(export: &Export, ours: &[PathBuf], scratch: &Path) -> Result<Self, ClassError> {
        let mut roster = Self::default();
        let mut submitters = Submitters::new();
        let mut owned = BTreeMap::<(Site, String), Vec<Piece>>::new();
        for item in roster.unwrap(export, &export.top(), ours, 0)? {
            let label = Label::read(&item.name, item.kind == Kind::Folder);
            if item.name == submitters::FILE {
                match read_submitters(export, &item, scratch) {
                    Ok(more) => submitters.extend(more),
                    Err(why) => roster
                        .warnings
                        .push(text::escape(format!("{} cannot be read: {why}", item.path))),
                }
            } else if label.site == Site::Plain && is_paperwork(&item) {
                roster.stray(&item, "it is not a submission");
            } else {
                let pieces = owned.entry((label.site, label.id.clone())).or_default();
                pieces.push(Piece { item, label });
            }
        }
        // Canvas gives one id one name. Where names differ, the numbers were a date or the like.
        let is_mixed = |(site, _): &(Site, String), pieces: &mut Vec<Piece>| {
            *site == Site::Canvas
                && pieces
                    .iter()
                    .any(|piece| piece.label.student != pieces[0].label.student)
        };
        let misread: Vec<_> = owned
            .extract_if(.., is_mixed)
            .flat_map(|(_, pieces)| pieces)
            .collect();
        for Piece { item, .. } in misread {
            let label = Label::plain(&item.name, item.kind == Kind::Folder);
            owned
                .entry((label.site, label.id.clone()))
                .or_default()
                .push(Piece { item, label });
        }
        let unnamed = owned.keys().filter(|(site, _)| *site == Site::Gradescope);
        let mut unnamed: Vec<_> = unnamed.map(|(_, id)| format!("submission_{id}")).collect();
        unnamed.retain(|folder| !submitters.contains_key(folder));
        if !unnamed.is_empty() {
            let (file, folders) = (submitters::FILE, some_of(&unnamed, 4));
            roster
                .warnings
                .push(format!("no {file} names the students of {folders}"));
        }
        for pieces in owned.into_values() {
            roster.add(pieces, &mut submitters);
        }
        for (name, group) in submitters {
            roster.submissions.push(Submission {
                site: Site::Gradescope,
                students: group.iter().map(|one| member(one, &name)).collect(),
                name,
                pieces: Vec::new(),
            });
        }
        if roster.submissions.is_empty() {
            let problem = "holds no submissions: no folder, archive or source file of a student";
            return Err(ClassError::at(export.path(), problem));
        }
        roster.part_namesakes();
        Ok(roster)
    }

    fn stray(&mut self, item: &Item, reason: &'static str) {
        let path = text::escape(&item.path);
        self.strays.push(Stray { path, reason });
    }

    /// The items in a folder, with any folder that holds a whole class replaced by its own.
    fn unwrap(
        &mut self,
        export: &Export,
        folder: &Item,
        ours: &[PathBuf],
        depth: usize,
    ) -> Result<Vec<Item>, ClassError> {
        let mut items = Vec::new();
        for item in export.list(folder)? {
            let holds = |path: &Path| ours.iter().any(|own| own == path);
            if item.kind == Kind::Escaping {
                self.stray(&item, "its path leaves the export");
            } else if archive::is_litter(&item.name) {
                self.litter += 1;
            } else if !item.on_disk().is_some_and(holds) {
                items.push(item);
            }
        }
        let is_alone = items.iter().filter(|item| !is_paperwork(item)).count() == 1;
        let mut unwrapped = Vec::new();
        for item in items {
            let is_wrapper = item.kind == Kind::Folder
                && depth < MOST_WRAPPERS
                && (layout::is_gradescope_top(&item.name)
                    || (is_alone && holds_a_class(export, &item)));
            match is_wrapper {
                true => unwrapped.extend(self.unwrap(export, &item, ours, depth + 1)?),
                false => unwrapped.push(item),
            }
        }
        Ok(unwrapped)
    }

    /// Makes a submission of the pieces that bear one id.
    fn add(&mut self, mut pieces: Vec<Piece>, submitters: &mut Submitters) {
        let is_prose = |piece: &Piece| {
            let is_loose = piece.label.site == Site::Plain && piece.item.kind == Kind::File;
            piece.label.is_typed
                || (is_loose && layout::has_extension(&piece.item.name, &DOCUMENTS))
        };
        if !pieces.iter().all(is_prose) {
            for piece in pieces.extract_if(.., |piece| is_prose(piece)) {
                self.stray(&piece.item, "it is text beside its student's program");
            }
        }
        pieces.sort_by_key(|piece| piece.label.upload);
        let Some(Piece { label, .. }) = pieces.last() else {
            return;
        };
        let (site, name) = (label.site, label.student.clone());
        let listed = (site == Site::Gradescope).then(|| submitters.remove(&name));
        let students = match listed.flatten() {
            Some(group) => group.iter().map(|one| member(one, &name)).collect(),
            None => vec![Student {
                late: (site == Site::Canvas).then_some(label.late),
                ..Student::new(site, &name, &label.id)
            }],
        };
        self.submissions.push(Submission {
            site,
            name,
            students,
            pieces,
        });
    }

    /// Where students would share a file, adds to each name a digest of what sets it apart.
    fn part_namesakes(&mut self) {
        let students = self.submissions.iter().flat_map(|one| &one.students);
        let mut seen = BTreeSet::new();
        let files = students.map(|student| student.file.clone());
        let shared: BTreeSet<_> = files.filter(|file| !seen.insert(file.clone())).collect();
        for submission in &mut self.submissions {
            for (place, student) in submission.students.iter_mut().enumerate() {
                if shared.contains(&student.file) {
                    let apart = (student.site, &submission.name, &student.id, place);
                    let digest = Fingerprint::default().with(format!("{apart:?}")).finish();
                    student.file += &format!("-{}", &digest[..12]);
                }
            }
        }
    }
}

impl Student {
    fn new(site: Site, name: &str, id: &str) -> Self {
        let words = |text: &str| {
            let start: String = text.to_lowercase().chars().take(25).collect();
            let words = start.split(|c: char| !c.is_alphanumeric());
            let words = words.filter(|word| !word.is_empty()).map(str::to_owned);
            words.collect::<Vec<_>>()
        };
        let mut file = words(name);
        if name != id {
            file.extend(words(id));
        }
        Self {
            name: text::escape(name.trim()),
            id: text::escape(id.trim()),
            email: None,
            site,
            late: None,
            file: match file.join("-") {
                nothing if nothing.is_empty() => "student".to_owned(),
                file => file,
            },
        }
    }
}

/// A student whom Gradescope names, by whatever it knows of them.
fn member(submitter: &Submitter, folder: &str) -> Student {
    let Submitter { name, sid, email } = submitter;
    let first = |texts: [&String; 2]| {
        let known = texts.into_iter().find(|text| !text.is_empty());
        known.map_or(folder.to_owned(), String::clone)
    };
    Student {
        email: (!email.is_empty()).then(|| text::escape(email)),
        ..Student::new(
            Site::Gradescope,
            &first([name, email]),
            &first([sid, email]),
        )
    }
}

fn is_paperwork(item: &Item) -> bool {
    let is_about = matches!(
        &*layout::stem(&item.name).to_lowercase(),
        "readme" | "index"
    );
    let is_table = layout::has_extension(&item.name, &PAPERWORK);
    item.name.starts_with('.') || (item.kind == Kind::File && (is_about || is_table))
}

/// Whether the only folder in an export is a class, and not its one student.
fn holds_a_class(export: &Export, folder: &Item) -> bool {
    let site = |item: &Item| Label::read(&item.name, item.kind == Kind::Folder).site;
    let mut inside = export.list(folder).unwrap_or_default();
    inside.retain(|item| !archive::is_litter(&item.name) && !is_paperwork(item));
    let is_from_a_site = |item| site(item) != Site::Plain || layout::is_gradescope_top(&item.name);
    let is_part_of_a_program = |item: &Item| {
        matches!(&*item.name.to_lowercase(), "makefile" | "src")
            || layout::has_extension(&item.name, &["h", "hpp"])
    };
    // A folder on disk was chosen by hand, but most tools that zip a folder include its name.
    let is_zipped_class =
        folder.on_disk().is_none() && inside.len() > 1 && !inside.iter().any(is_part_of_a_program);
    site(folder) == Site::Plain && (is_zipped_class || inside.iter().any(is_from_a_site))
}

fn read_submitters(export: &Export, item: &Item, scratch: &Path) -> Result<Submitters, String> {
    let taken = export.take_file(item, submitters::FILE, scratch, &mut Budget::new(1024, 2));
    taken.map_err(|error| error.to_string())?;
    let file = File::open(scratch.join(submitters::FILE)).map_err(|error| error.to_string())?;
    submitters::read(BufReader::new(file))
}
