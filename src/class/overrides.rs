//! What the assistant has settled for single students: a folder for each, named for them.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::{ClassError, Roster, fold};
use crate::submission::{Choices, archive};
use crate::suite::TomlFile;
use crate::text;

const SETTINGS: &str = "override.toml";
const DIALOGUE: &str = "dialogue.toml";

#[derive(Default)]
pub struct Overrides {
    /// By the submission's place in the roster: a group shares its files.
    mends: BTreeMap<usize, Mend>,
    /// By the student's file name.
    rulings: BTreeMap<String, Ruling>,
    pub warnings: Vec<String>,
}

/// Changes to what is built, and to how it is talked to.
pub struct Mend {
    folder: PathBuf,
    files: Vec<PathBuf>,
    pub source: Option<PathBuf>,
}

/// A change of points. It needs no new grading.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ruling {
    /// Stands in for what the cases earned.
    pub score: Option<f64>,
    pub adjust: Option<f64>,
    pub reason: String,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    source: Option<PathBuf>,
    score: Option<f64>,
    adjust: Option<f64>,
    reason: Option<String>,
}

/// A submission's place in the roster, and the file names of some of its students.
type Target<'a> = (usize, Vec<&'a str>);

impl Overrides {
    pub fn read(top: &Path, roster: &Roster) -> Result<Self, ClassError> {
        let mut overrides = Self::default();
        let targets = targets(roster);
        let entries = WalkDir::new(top).min_depth(1).max_depth(1);
        for entry in entries.sort_by_file_name() {
            let entry = entry.map_err(|error| ClassError::unreadable(top, error))?;
            let (folder, name) = (entry.path(), entry.file_name().to_string_lossy());
            if name.starts_with('.') || archive::is_litter(&name) {
                continue;
            }
            let mut named: Vec<_> = targets.get(&fold(&name)).into_iter().flatten().collect();
            if let Some(exact) = named.iter().find(|(_, files)| files == &[&name]) {
                named = vec![exact];
            }
            let unused = match (folder.is_dir(), &named[..]) {
                (false, _) => "an override is a folder, named for its student",
                (true, []) => "no student in the export has that name or id",
                (true, [target]) => {
                    overrides.add(folder, target)?;
                    continue;
                }
                (true, several) => {
                    let files: Vec<_> = several.iter().map(|(_, files)| files[0]).collect();
                    let problem =
                        format!("could be several students; name it {}", files.join(" or "));
                    return Err(ClassError::at(folder, problem));
                }
            };
            let warning = format!("{} was not used: {unused}", folder.display());
            overrides.warnings.push(text::escape(warning));
        }
        Ok(overrides)
    }

    fn add(&mut self, folder: &Path, (submission, students): &Target) -> Result<(), ClassError> {
        let mut files = files_in(folder).map_err(|error| ClassError::unreadable(folder, error))?;
        let is_settings = |file: &mut PathBuf| file.as_os_str().eq_ignore_ascii_case(SETTINGS);
        let found = files.extract_if(.., is_settings).next();
        let path = folder.join(found.as_deref().unwrap_or(SETTINGS.as_ref()));
        let settings = match found {
            None => Settings::default(),
            Some(_) => {
                let bytes = fs::read(&path).map_err(|e| ClassError::unreadable(&path, e))?;
                TomlFile::new(path.display().to_string(), &bytes).parse()?
            }
        };
        let twice = || ClassError::at(folder, "is a second override for the same student or group");
        if let Some(ruling) = (settings.ruling()).map_err(|why| ClassError::at(&path, why))? {
            for &student in students {
                if (self.rulings.insert(student.to_owned(), ruling.clone())).is_some() {
                    return Err(twice());
                }
            }
        }
        if files.is_empty() && settings.source.is_none() {
            return Ok(());
        }
        let mend = Mend {
            folder: folder.to_owned(),
            files,
            source: settings.source,
        };
        match self.mends.insert(*submission, mend) {
            Some(_) => Err(twice()),
            None => Ok(()),
        }
    }

    pub(super) fn mend(&self, submission: usize) -> Option<&Mend> {
        self.mends.get(&submission)
    }

    pub(super) fn ruling(&self, student_file: &str) -> Option<&Ruling> {
        self.rulings.get(student_file)
    }
}

/// Everyone whom each folded name or id could mean.
fn targets(roster: &Roster) -> BTreeMap<String, Vec<Target<'_>>> {
    let mut targets = BTreeMap::<_, Vec<_>>::new();
    for (place, submission) in roster.submissions.iter().enumerate() {
        let everyone = submission.students.iter().map(|student| &*student.file);
        let mut names = vec![(&submission.name, everyone.collect())];
        for student in &submission.students {
            let own = [&student.name, &student.id, &student.file];
            let own = own.into_iter().chain(&student.email);
            names.extend(own.map(|name| (name, vec![&*student.file])));
        }
        for (name, students) in names {
            let (known, target) = (targets.entry(fold(name)).or_default(), (place, students));
            if !known.contains(&target) {
                known.push(target);
            }
        }
    }
    targets
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>, walkdir::Error> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let mut files = Vec::new();
    for entry in entries
        .into_iter()
        .filter_entry(|entry| !archive::is_litter(&entry.file_name().to_string_lossy()))
    {
        let entry = entry?;
        let inside = entry.path().strip_prefix(folder).ok();
        files.extend(
            inside
                .filter(|_| entry.file_type().is_file())
                .map(Into::into),
        );
    }
    Ok(files)
}

impl Settings {
    fn ruling(&self) -> Result<Option<Ruling>, &'static str> {
        let Self { score, adjust, .. } = *self;
        let reason = self.reason.as_deref().unwrap_or_default();
        let reason = text::escape(reason.split_whitespace().collect::<Vec<_>>().join(" "));
        if score
            .iter()
            .chain(&adjust)
            .any(|n| !n.is_finite() || n.abs() > 1e9)
        {
            Err("`score` and `adjust` are numbers of points")
        } else if score.is_some_and(|score| score < 0.0) {
            Err("`score` cannot be negative; to take points off, use `adjust`")
        } else if reason.is_empty() && score.or(adjust).is_some() {
            Err(
                "a change of points needs its reason\n  Add `reason = \"...\"`; the student reads it.",
            )
        } else {
            Ok((!reason.is_empty()).then_some(Ruling {
                score,
                adjust,
                reason,
            }))
        }
    }
}

impl Ruling {
    /// The grade, given what the cases earned. It is in hundredths, and never below zero.
    pub fn apply(&self, earned: Option<f64>) -> Option<f64> {
        let points = self.score.or(earned)? + self.adjust.unwrap_or(0.0);
        Some(if points > 0.0 {
            (points * 100.0).round() / 100.0
        } else {
            0.0
        })
    }
}

impl Mend {
    /// Copies the files into the folder `copy`, apart from the points, which no build should see.
    pub fn choices(&self, copy: &Path) -> io::Result<Choices> {
        let mut choices = Choices {
            source: self.source.clone(),
            ..Choices::default()
        };
        for file in &self.files {
            let to = if file == Path::new(DIALOGUE) {
                choices.dialogue = Some(self.folder.join(file));
                copy.join(file)
            } else {
                choices.overlay.insert(copy.join("files")).join(file)
            };
            fs::create_dir_all(to.parent().unwrap_or(copy))?;
            fs::copy(self.folder.join(file), to)?;
        }
        Ok(choices)
    }

    /// What was done, for the student to read.
    pub fn changes(&self) -> impl Iterator<Item = String> {
        let files = self
            .files
            .iter()
            .map(|file| match file == Path::new(DIALOGUE) {
                true => "The staff added rules for answering this program's prompts.".to_owned(),
                false => format!("The staff supplied {}.", file.display()),
            });
        let source = self.source.iter();
        let source = source.map(|source| format!("The staff chose to grade {}.", source.display()));
        files.chain(source).map(text::escape)
    }
}
