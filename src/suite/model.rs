//! A loaded suite: clauses, groups and cases.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Component, Path};

use super::{Clause, Compare, Flaw, Place, Recipe, Source, Standing, SuiteError, Wording};
use crate::dialogue::Script;
use crate::sandbox::Limits;
use crate::text;

#[derive(Clone, Debug)]
pub struct Suite {
    pub name: String,
    pub title: String,
    pub source: Source,
    pub recipe: Recipe,
    pub clauses: Vec<Clause>,
    /// Clauses that no case can check, each with the reason.
    pub unchecked: BTreeMap<String, String>,
    pub wordings: Vec<Wording>,
    /// The dialogue files, as name and text, in the order in which they apply.
    pub dialogue: Vec<(String, String)>,
    /// The built-in suite whose reference and generator this one uses.
    pub builtin: Option<String>,
    pub reference: Option<String>,
    pub generator: Option<String>,
    pub validator: Option<String>,
    /// What a case gets unless it or its group says otherwise.
    pub limits: Limits,
    pub compare: Compare,
    pub groups: Vec<Group>,
    pub cases: Vec<Case>,
    pub flaws: Vec<Flaw>,
    /// Files outside the suite's folder that it uses, each with its path in a copy.
    pub(super) borrowed: Vec<(String, String)>,
}

#[derive(Clone, Debug, Default)]
pub struct Group {
    pub name: String,
    pub points: f64,
    pub required: bool,
    pub on_request: bool,
}

#[derive(Clone, Debug)]
pub struct Case {
    /// The group's name, a `/` and the case's own.
    pub name: String,
    /// An index into the suite's groups.
    pub group: usize,
    /// A failure is blamed on the first.
    pub clauses: Vec<String>,
    pub hidden: bool,
    pub memcheck: bool,
    /// The plain run that shows whether we can talk to the program at all.
    pub probe: bool,
    pub needs: Vec<String>,
    pub limits: Limits,
    pub compare: Compare,
    pub files: Vec<(String, Text)>,
    pub task: Task,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum Task {
    Batch(Box<Batch>),
    Dialogue(Box<Script>),
}

/// A run whose input is all known beforehand.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub args: Vec<String>,
    pub stdin: Text,
    pub expected: Expected,
    /// Where `args`, `stdin` and the expected stdout are to come from.
    pub generated: Option<Generated>,
    /// The file that a missing answer belongs in.
    pub missing_answer: Option<String>,
    /// Whether its files are read byte for byte, CRLF and all.
    pub raw: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Expected {
    pub stdout: Option<Text>,
    pub stderr: Option<Text>,
    pub stderr_lines: Option<usize>,
    pub exit: Option<u8>,
    pub saves: Vec<(String, Text)>,
    pub absent: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Generated {
    pub recipe: String,
    /// The case's own arguments, which come before any generated ones.
    pub args: Vec<String>,
    /// `None` for a fresh case, which follows the run's seed.
    pub seed: Option<u64>,
    /// Tells apart the cases that one entry makes.
    pub number: u64,
}

/// An input or an answer. A file is read only when it is needed, as suites can be large.
#[derive(Clone, Debug)]
pub enum Text {
    Inline(Vec<u8>),
    File { path: String, raw: bool },
}

impl Default for Text {
    fn default() -> Self {
        Self::Inline(Vec::new())
    }
}

impl Text {
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Inline(_) => None,
            Self::File { path, .. } => Some(path),
        }
    }
}

impl Case {
    /// A case with no clauses, which takes the suite's settings.
    pub fn plain(suite: &Suite, name: String, batch: Batch) -> Self {
        Self {
            name,
            group: 0,
            clauses: Vec::new(),
            hidden: false,
            memcheck: false,
            probe: false,
            needs: Vec::new(),
            limits: suite.limits,
            compare: suite.compare.clone(),
            files: Vec::new(),
            task: Task::Batch(Box::new(batch)),
            place: Place::default(),
        }
    }

    /// The same case, with another input and expectation.
    pub fn with_batch(&self, batch: Batch) -> Self {
        Self {
            task: Task::Batch(Box::new(batch)),
            ..self.clone()
        }
    }

    pub fn batch(&self) -> Option<&Batch> {
        match &self.task {
            Task::Batch(batch) => Some(batch),
            Task::Dialogue(_) => None,
        }
    }

    /// Everything that it gives or expects.
    pub(super) fn texts(&self) -> Vec<&Text> {
        let mut texts: Vec<_> = self.files.iter().map(|(_, text)| text).collect();
        if let Some(Batch {
            stdin, expected, ..
        }) = self.batch()
        {
            texts.extend(
                [stdin]
                    .into_iter()
                    .chain(&expected.stdout)
                    .chain(&expected.stderr),
            );
            texts.extend(expected.saves.iter().map(|(_, text)| text));
        }
        texts
    }

    /// The name without the group's.
    pub fn short_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    /// Whether the run's seed changes this case.
    pub fn is_fresh(&self) -> bool {
        let generated = self.batch().and_then(|batch| batch.generated.as_ref());
        generated.is_some_and(|generated| generated.seed.is_none())
    }
}

impl Suite {
    pub fn clause(&self, name: &str) -> Option<&Clause> {
        self.clauses.iter().find(|clause| clause.name == name)
    }

    /// Whether the course itself says all that the case checks.
    pub fn is_stated(&self, case: &Case) -> bool {
        let mut cited = case.clauses.iter().filter_map(|name| self.clause(name));
        cited.all(|clause| clause.standing == Standing::Stated)
    }

    /// Whether failing the case lowers the score.
    pub fn is_scored(&self, case: &Case, strict: bool) -> bool {
        let group = &self.groups[case.group];
        (group.points > 0.0 || group.required) && (strict || self.is_stated(case))
    }

    pub fn bytes<'a>(&self, text: &'a Text) -> Result<Cow<'a, [u8]>, SuiteError> {
        Ok(match text {
            Text::Inline(bytes) => Cow::Borrowed(bytes),
            Text::File { path, raw: true } => self.source.read(path)?,
            Text::File { path, raw: false } => {
                Cow::Owned(text::clean(&self.source.read(path)?).into_owned())
            }
        })
    }

    /// Each file of a copy that stands alone, as its path there and its bytes.
    pub fn export(
        &self,
    ) -> Result<impl Iterator<Item = Result<(String, Vec<u8>), SuiteError>>, SuiteError> {
        let own = self.source.files("")?.into_iter();
        let all = own.map(|path| (path.clone(), path));
        Ok(all.chain(self.borrowed.clone()).map(|(from, to)| {
            let mut bytes = self.source.read(&from)?.into_owned();
            if to == super::load::MANIFEST {
                for (from, to) in &self.borrowed {
                    let way_up = from.strip_suffix(to.as_str()).unwrap_or_default();
                    let top = to.split('/').next().unwrap_or_default();
                    let old = format!("{way_up}{top}");
                    bytes = text::replace(&bytes, old.as_bytes(), top.as_bytes()).into_owned();
                }
            }
            Ok((to, bytes))
        }))
    }
}

/// Whether a word can name a clause, a group or a case, and so a file.
pub(super) fn is_name(word: &str) -> bool {
    let allowed = |c: char| c.is_alphanumeric() || "._-".contains(c);
    !word.is_empty() && !word.starts_with(['.', '-']) && word.chars().all(allowed)
}

/// Whether a path stays inside the folder that it is joined to.
pub(super) fn stays_inside(path: &str) -> bool {
    let mut parts = Path::new(path).components();
    !path.is_empty() && parts.all(|part| matches!(part, Component::Normal(_)))
}
