//! A loaded suite: clauses, groups and cases.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Component, Path};

use super::{
    Clause, Compare, Flaw, Place, Recipe, Source, Standing, SuiteError, TomlFile, Wording,
};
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
    /// The dialogue files, in the order in which they apply.
    pub dialogue: Vec<TomlFile>,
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
    /// What a user should know of how the suite was read, such as the files passed over.
    pub warnings: Vec<String>,
    /// Whether a checker's `judgemessage.txt` is kept out of reports.
    pub private_judge_messages: bool,
    /// Files outside the suite's folder that it uses, each with its path in a copy.
    pub(super) borrowed: Vec<(String, String)>,
}

#[derive(Clone, Debug, Default)]
pub struct Group {
    pub name: String,
    pub points: f64,
    pub required: bool,
    pub on_request: bool,
    pub all_or_nothing: bool,
    /// It has no cases, and its points come from the marks sheet.
    pub manual: bool,
    pub unit_tests: Option<UnitTests>,
}

/// The one run that decides all of a group's cases.
#[derive(Clone, Debug)]
pub struct UnitTests {
    /// A bash line.
    pub run: String,
    /// The JUnit XML that it writes: a file, or a folder of them.
    pub junit: String,
    pub limits: Limits,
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
    /// Its weight among its group's scored cases.
    pub points: f64,
    pub limits: Limits,
    pub compare: Compare,
    pub ignore_case: bool,
    pub files: Vec<(String, Text)>,
    pub kind: CaseKind,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum CaseKind {
    Batch(Box<Batch>),
    Script(Script),
    /// One test of its group's run, by its name in the results: `CLASSNAME.NAME`, or `NAME` alone
    /// if it has no class.
    UnitTest(String),
}

/// A dialogue's `script` table, which its driver reads.
#[derive(Clone, Debug)]
pub struct Script {
    pub table: toml::Table,
    pub place: Place,
}

/// A run that the suite lays down in full, with no driver.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub args: Vec<String>,
    /// A bash line to run in place of the program and `args`.
    pub run: Option<String>,
    /// Bash lines that prepare the folder, and that run in it once the case is judged.
    pub before: Option<String>,
    pub after: Option<String>,
    pub stdin: Text,
    pub feed: Feed,
    pub answer: Answer,
    pub expected: Expected,
    /// Whether its files are read byte for byte, CRLF and all.
    pub raw: bool,
}

/// How the program gets its input.
#[derive(Clone, Debug, Default)]
pub enum Feed {
    /// The case's `stdin`, as a file.
    #[default]
    Stdin,
    Talk(Vec<TalkStep>),
    /// From this command of the suite's, which gets the case's `stdin` and answer as files.
    Interactor(String),
}

#[derive(Clone, Debug)]
pub enum TalkStep {
    /// A line to type, once the program waits for it.
    Send(String),
    /// Must match what has been printed since the last step.
    Expect(regex::Regex),
    EndInput,
}

/// The expected standard output.
#[derive(Clone, Debug, Default)]
pub enum Answer {
    Given(Text),
    /// It belongs in this file, which `record` can write.
    Missing(String),
    /// The reference's output on a generated input, once `args` and `stdin` have been generated.
    Generated(Generated, Option<Text>),
    #[default]
    Unchecked,
}

impl Answer {
    pub fn text(&self) -> Option<&Text> {
        match self {
            Self::Given(text) => Some(text),
            Self::Generated(_, text) => text.as_ref(),
            Self::Missing(_) | Self::Unchecked => None,
        }
    }
}

/// What a case checks besides its standard output.
#[derive(Clone, Debug, Default)]
pub struct Expected {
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
            points: 1.0,
            ignore_case: false,
            limits: suite.limits,
            compare: suite.compare.clone(),
            files: Vec::new(),
            kind: CaseKind::Batch(Box::new(batch)),
            place: Place::default(),
        }
    }

    /// The same case, with another input and expectation.
    pub fn with_batch(&self, batch: Batch) -> Self {
        Self {
            kind: CaseKind::Batch(Box::new(batch)),
            ..self.clone()
        }
    }

    pub fn batch(&self) -> Option<&Batch> {
        match &self.kind {
            CaseKind::Batch(batch) => Some(batch),
            CaseKind::Script(_) | CaseKind::UnitTest(_) => None,
        }
    }

    /// Everything that it gives or expects.
    pub(super) fn texts(&self) -> Vec<&Text> {
        let mut texts: Vec<_> = self.files.iter().map(|(_, text)| text).collect();
        if let Some(Batch {
            stdin,
            answer,
            expected,
            ..
        }) = self.batch()
        {
            texts.extend(
                [stdin]
                    .into_iter()
                    .chain(answer.text())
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
        self.generated()
            .is_some_and(|generated| generated.seed.is_none())
    }

    /// How its input is made, whether or not that has been done.
    pub fn generated(&self) -> Option<&Generated> {
        match &self.batch()?.answer {
            Answer::Generated(generated, _) => Some(generated),
            _ => None,
        }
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
