//! Reads `faults.toml`: a correct solution, and small edits that break it or fairly vary it.

use std::fs;
use std::path::{Path, PathBuf};

use memchr::memmem;
use serde::Deserialize;
use toml::Spanned;

use crate::grade::GradeError;
use crate::submission::Staged;
use crate::suite::{Place, Source, Suite, SuiteError, TomlFile};
use crate::text;

const FILE: &str = "faults.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FaultsFile {
    solution: PathBuf,
    #[serde(default)]
    fault: Vec<Spanned<Change>>,
    #[serde(default)]
    variant: Vec<Spanned<Change>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Change {
    pub name: String,
    pub clause: String,
    edits: Vec<(String, String)>,
    /// A fault that need only fail a case which is not scored.
    #[serde(default)]
    pub note: bool,
    /// False for a fault that shows only in memory or time.
    #[serde(default = "yes")]
    pub behavioural: bool,
    #[serde(skip)]
    pub place: Place,
}

fn yes() -> bool {
    true
}

/// Programs whose right grades are known.
pub struct Known {
    pub solution: PathBuf,
    pub faults: Vec<Change>,
    pub variants: Vec<Change>,
}

impl Known {
    pub fn exists_in(folder: &Path) -> bool {
        folder.join(FILE).is_file()
    }

    pub fn load(folder: &Path, suite: &Suite) -> Result<Self, SuiteError> {
        let source = Source::Folder(folder.to_owned());
        let file = TomlFile::new(source.place(FILE).file, &source.read(FILE)?);
        let parsed: FaultsFile = file.parse()?;
        let check = |change: Spanned<Change>| {
            let (place, change) = (file.place(change.span()), change.into_inner());
            if suite.clause(&change.clause).is_none() {
                return Err(suite.unknown_clause(&place, &change.clause));
            }
            if change.edits.is_empty()
                || change
                    .edits
                    .iter()
                    .any(|(old, new)| old.is_empty() || old == new)
            {
                let error = place.error(format!(
                    "`{}` has an edit that changes nothing",
                    change.name
                ));
                return Err(error.fix("Write each as [\"old text\", \"new text\"]."));
            }
            Ok(Change { place, ..change })
        };
        Ok(Self {
            solution: folder.join(parsed.solution),
            faults: parsed
                .fault
                .into_iter()
                .map(check)
                .collect::<Result<_, _>>()?,
            variants: parsed
                .variant
                .into_iter()
                .map(check)
                .collect::<Result<_, _>>()?,
        })
    }
}

impl Change {
    /// Edits a copy of the solution.
    pub fn apply(&self, copy: &Staged) -> Result<(), GradeError> {
        for (old, new) in &self.edits {
            let mut found = 0;
            for path in copy.files()?.iter().map(|file| copy.root().join(file)) {
                let bytes = fs::read(&path)?;
                found += memmem::find_iter(&bytes, old).count();
                fs::write(path, text::replace(&bytes, old.as_bytes(), new.as_bytes()))?;
            }
            if found != 1 {
                let message = format!(
                    "`{}` edits {old:?}, which the solution has {found} times",
                    self.name
                );
                return Err(self
                    .place
                    .error(message)
                    .fix("Quote a text that occurs exactly once.")
                    .into());
            }
        }
        Ok(())
    }
}
