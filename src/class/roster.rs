//! Sorts an export into submissions and their students. What belongs to nobody is listed.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::canvas_groups::{self, Users};
use super::classroom;
use super::error::ClassError;
use super::export::{Export, Item, Kind};
use super::layout::{self, Label, Site};
use super::student::Student;
use super::submitters::{self, Submitter, Submitters};
use crate::submission::archive::{self, Budget};
use crate::text::{self, some_of};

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
    pub uploads: Vec<Upload>,
}

impl Submission {
    /// A second Canvas user whom its name could mean.
    pub(super) fn other_id(&self) -> Option<&str> {
        let mut labels = self.uploads.iter().map(|upload| &upload.label);
        labels.find_map(|label| label.other_id.as_deref())
    }
}

/// A file or a folder of a submission.
pub struct Upload {
    pub item: Item,
    pub label: Label,
}

/// Something in the export that was not graded.
#[derive(Clone, Debug, Serialize)]
pub struct Stray {
    pub path: String,
    pub reason: &'static str,
}

impl Roster {
    /// `ours` are this run's own paths, which may lie in the export. `scratch` is a spare folder.
    pub fn read(
        export: &Export,
        ours: &[PathBuf],
        canvas_users: &Users,
        scratch: &Path,
    ) -> Result<Self, ClassError> {
        let mut roster = Self::default();
        let mut submitters = Submitters::new();
        let (mut uploads, mut paperwork) = (Vec::new(), Vec::new());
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
                paperwork.push(item);
            } else {
                uploads.push(Upload { item, label });
            }
        }
        let labels = uploads.iter_mut().map(|upload| &mut upload.label);
        canvas_groups::settle(labels.collect(), canvas_users);
        let has_clones = label_clones(export, &mut uploads);
        let mut identifiers = BTreeMap::new();
        for item in paperwork {
            let is_table = has_clones && layout::has_extension(&item.name, &["csv"]);
            match is_table
                .then(|| read_identifiers(export, &item, scratch))
                .flatten()
            {
                Some(more) => identifiers.extend(more),
                None => roster.stray(&item, "it is not a submission"),
            }
        }
        let mut owned = BTreeMap::<(Site, String), Vec<Upload>>::new();
        for mut upload in uploads {
            let label = &mut upload.label;
            if let (Site::Classroom, Some(name)) =
                (label.site, identifiers.get(&label.id.to_lowercase()))
            {
                label.student.clone_from(name);
            }
            owned
                .entry((label.site, label.id.clone()))
                .or_default()
                .push(upload);
        }
        // Canvas gives one id one name. Where names differ, the numbers were a date or the like.
        let is_mixed = |(site, _): &(Site, String), uploads: &mut Vec<Upload>| {
            *site == Site::Canvas
                && uploads
                    .iter()
                    .any(|upload| upload.label.student != uploads[0].label.student)
        };
        let misread: Vec<_> = owned
            .extract_if(.., is_mixed)
            .flat_map(|(_, uploads)| uploads)
            .collect();
        for Upload { item, .. } in misread {
            let label = Label::plain(&item.name, item.kind == Kind::Folder);
            owned
                .entry((label.site, label.id.clone()))
                .or_default()
                .push(Upload { item, label });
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
        for uploads in owned.into_values() {
            roster.add(uploads, &mut submitters);
        }
        for (name, group) in submitters {
            roster.submissions.push(Submission {
                site: Site::Gradescope,
                students: group.iter().map(|one| member(one, &name)).collect(),
                name,
                uploads: Vec::new(),
            });
        }
        if roster.submissions.is_empty() {
            let problem = "holds no submissions: no folder, archive or source file of a student";
            return Err(ClassError::at(export.path(), problem));
        }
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

    /// Makes a submission of the uploads that bear one id.
    fn add(&mut self, mut uploads: Vec<Upload>, submitters: &mut Submitters) {
        let is_prose = |upload: &Upload| {
            let is_loose = upload.label.site == Site::Plain && upload.item.kind == Kind::File;
            upload.label.is_typed
                || (is_loose && layout::has_extension(&upload.item.name, &DOCUMENTS))
        };
        if !uploads.iter().all(is_prose) {
            for upload in uploads.extract_if(.., |upload| is_prose(upload)) {
                self.stray(&upload.item, "it is text beside its student's program");
            }
        }
        uploads.sort_by_key(|upload| upload.label.upload);
        let Some(Upload { label, item }) = uploads.last() else {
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
            name: if site == Site::Classroom {
                item.name.clone()
            } else {
                name
            },
            students,
            uploads,
        });
    }
}

/// Relabels the folders by login, and says so, if they are the clones of a Classroom assignment.
fn label_clones(export: &Export, uploads: &mut [Upload]) -> bool {
    let is_folder =
        |one: &&mut Upload| one.label.site == Site::Plain && one.item.kind == Kind::Folder;
    let folders: Vec<_> = uploads.iter_mut().filter(is_folder).collect();
    let names: Vec<_> = folders.iter().map(|folder| &*folder.item.name).collect();
    let top = export
        .path()
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy();
    let wrapper = folders
        .first()
        .and_then(|first| first.item.path.rsplit('/').nth(2));
    let is_clone = |folder: &&mut Upload| {
        let inside = export.list(&folder.item).unwrap_or_default();
        inside
            .iter()
            .any(|item| matches!(&*item.name, ".git" | ".github"))
    };
    let are_clones = || folders.iter().all(is_clone);
    let Some(prefix) = classroom::prefix(wrapper.unwrap_or(&top), &names, are_clones) else {
        return false;
    };
    for Upload { item, label } in folders {
        *label = Label {
            site: Site::Classroom,
            ..Label::plain(&item.name[prefix.len()..], true)
        };
    }
    true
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
    let names: Vec<_> = inside.iter().map(|item| &*item.name).collect();
    let holds_clones = classroom::prefix(&folder.name, &names, || false).is_some();
    site(folder) == Site::Plain
        && (is_zipped_class || holds_clones || inside.iter().any(is_from_a_site))
}

fn read_submitters(export: &Export, item: &Item, scratch: &Path) -> Result<Submitters, String> {
    let taken = export.take_file(item, submitters::FILE, scratch, &mut Budget::new(1024, 2));
    taken.map_err(|error| error.to_string())?;
    let file = File::open(scratch.join(submitters::FILE)).map_err(|error| error.to_string())?;
    submitters::read(BufReader::new(file))
}

fn read_identifiers(
    export: &Export,
    item: &Item,
    scratch: &Path,
) -> Option<BTreeMap<String, String>> {
    const COPY: &str = "roster.csv";
    export
        .take_file(item, COPY, scratch, &mut Budget::new(64, 2))
        .ok()?;
    classroom::identifiers(&fs::read(scratch.join(COPY)).ok()?)
}
