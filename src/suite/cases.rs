//! Reads a group's `cases.toml`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use toml::Spanned;

use super::model::{is_name, stays_inside};
use super::{
    Answer, Batch, Case, CaseKind, Compare, Expected, Flaw, Generated, LimitChanges, Place, Script,
    Source, SuiteError, Text, TomlFile,
};

const MOST_GENERATED: u64 = 1000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CasesFile {
    #[serde(default)]
    case: Vec<Spanned<Entry>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Entry {
    name: String,
    clauses: Vec<String>,
    args: Vec<String>,
    stdin: Option<TextEntry>,
    stdout: Option<TextEntry>,
    any_stdout: bool,
    stderr: Option<TextEntry>,
    stderr_lines: Option<usize>,
    exit: Option<u8>,
    files: BTreeMap<String, TextEntry>,
    saves: BTreeMap<String, TextEntry>,
    absent: Vec<String>,
    raw: bool,
    compare: Option<Compare>,
    limits: LimitChanges,
    hidden: bool,
    needs: Vec<String>,
    generate: Option<String>,
    seed: Option<u64>,
    count: Option<u64>,
    script: Option<Spanned<toml::Table>>,
    probe: bool,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "expected a string, or { file = \"NAME\" }")]
enum TextEntry {
    Inline(String),
    File { file: String },
}

/// Reads the cases of the group that `template` is named for, and gives each its settings.
pub fn read(source: &Source, template: &Case) -> Result<Vec<Case>, SuiteError> {
    let path = format!("{}/cases.toml", template.name);
    let file = TomlFile::new(source.place(&path).file, &source.read(&path)?);
    let mut cases = Vec::new();
    for entry in file.parse::<CasesFile>()?.case {
        let reader = Reader {
            source,
            template,
            file: &file,
            place: file.place(entry.span()),
            entry: entry.get_ref(),
        };
        reader.check()?;
        cases.extend(reader.cases()?);
    }
    Ok(cases)
}

/// A flaw for each input or answer in a group's folder that none of its cases reads.
pub fn unlisted(source: &Source, group: &str, cases: &[Case]) -> Result<Vec<Flaw>, SuiteError> {
    let texts = cases.iter().flat_map(Case::texts);
    let read: BTreeSet<_> = texts.filter_map(Text::path).collect();
    let flaw = |file: String| {
        let name = file.strip_suffix(".in").or(file.strip_suffix(".out"))?;
        let path = format!("{group}/{file}");
        // `a.out` is more likely a compiler's, and a folder below may be another group.
        let is_lost = !read.contains(&*path) && file != "a.out" && !file.contains('/');
        let error = source.place(&path).error("no case uses this file");
        let fix =
            format!("Add a [[case]] with `name = \"{name}\"` to cases.toml, or remove the file.");
        is_lost.then(|| Flaw::Other(error.fix(fix)))
    };
    Ok(source.files(group)?.into_iter().filter_map(flaw).collect())
}

struct Reader<'a> {
    source: &'a Source,
    template: &'a Case,
    file: &'a TomlFile,
    entry: &'a Entry,
    place: Place,
}

impl Reader<'_> {
    fn error(&self, problem: &str, fix: &str) -> SuiteError {
        let message = format!("case `{}` {problem}", self.entry.name);
        self.place.error(message).fix(fix)
    }

    /// Refuses keys that contradict each other, or that would silently do nothing.
    fn check(&self) -> Result<(), SuiteError> {
        let entry = self.entry;
        let has_input = !entry.args.is_empty() || entry.stdin.is_some();
        let checks_more = entry.stderr.is_some()
            || entry.stderr_lines.is_some()
            || entry.exit.is_some()
            || !entry.saves.is_empty()
            || !entry.absent.is_empty();
        let is_batch = has_input || checks_more || entry.stdout.is_some();
        let mut paths = (entry.files.keys().chain(entry.saves.keys())).chain(&entry.absent);
        let rules = [
            (
                !is_name(&entry.name),
                "needs a name of letters, digits, `-`, `_` and `.`",
                "Name it for what it checks, as in `name = \"empty-input\"`.",
            ),
            (
                entry.args.iter().any(|arg| arg.contains('\0')),
                "has a NUL in an argument",
                "No program can be given one; remove it.",
            ),
            (
                paths.any(|path| !stays_inside(path)),
                "names a file outside the working folder",
                "Use a relative path with no `..` in it.",
            ),
            (
                entry.generate.is_some() && (entry.stdin.is_some() || entry.stdout.is_some()),
                "is generated, but has `stdin` or `stdout` too",
                "Remove those, or `generate`.",
            ),
            (
                entry.generate.is_none() && (entry.seed.is_some() || entry.count.is_some()),
                "has `seed` or `count`, but is not generated",
                "Add `generate = \"RECIPE\"`.",
            ),
            (
                !(1..=MOST_GENERATED).contains(&entry.count.unwrap_or(1)),
                "has a `count` out of range",
                "Give one from 1 to 1000.",
            ),
            (
                entry.any_stdout && (entry.stdout.is_some() || !checks_more),
                "has `any_stdout`, and so needs no `stdout` and something else to check",
                "Check `exit`, `stderr`, `stderr_lines` or `saves`, or remove `any_stdout`.",
            ),
            (
                entry.script.is_some() && (is_batch || entry.generate.is_some()),
                "has a `script`, and also an input or an expectation of its own",
                "The script gives both; remove the other keys.",
            ),
            (
                entry.script.is_none() && entry.probe,
                "is a `probe`, but has no `script`",
                "Only a dialogue can be a probe.",
            ),
        ];
        match rules.into_iter().find(|(broken, ..)| *broken) {
            Some((_, problem, fix)) => Err(self.error(problem, fix)),
            None => Ok(()),
        }
    }

    fn cases(&self) -> Result<Vec<Case>, SuiteError> {
        let (entry, template) = (self.entry, self.template);
        let case = |suffix: String, number: u64| {
            Ok(Case {
                name: format!("{}/{}{suffix}", template.name, entry.name),
                clauses: entry.clauses.clone(),
                hidden: template.hidden || entry.hidden,
                probe: entry.probe,
                needs: entry.needs.clone(),
                limits: entry.limits.apply(template.limits),
                compare: entry.compare.as_ref().unwrap_or(&template.compare).clone(),
                files: self.named_texts(&entry.files)?,
                kind: match &entry.script {
                    Some(script) => CaseKind::Script(Script {
                        table: script.get_ref().clone(),
                        place: self.file.place(script.span()),
                    }),
                    None => CaseKind::Batch(Box::new(self.batch(number)?)),
                },
                place: self.place.clone(),
                ..template.clone()
            })
        };
        match entry.count {
            Some(count) => (1..=count).map(|n| case(format!("-{n}"), n)).collect(),
            None => Ok(vec![case(String::new(), 1)?]),
        }
    }

    fn batch(&self, number: u64) -> Result<Batch, SuiteError> {
        let entry = self.entry;
        let stdout = self.text_or_file(entry.stdout.as_ref(), "out")?;
        let needs_stdout = !entry.any_stdout && entry.saves.is_empty() && entry.absent.is_empty();
        let generated = entry.generate.clone().map(|recipe| Generated {
            recipe,
            args: entry.args.clone(),
            seed: entry.seed,
            number,
        });
        Ok(Batch {
            args: entry.args.clone(),
            stdin: self
                .text_or_file(entry.stdin.as_ref(), "in")?
                .unwrap_or_default(),
            raw: entry.raw,
            answer: match (generated, stdout) {
                (Some(generated), _) => Answer::Generated(generated, None),
                (None, Some(text)) => Answer::Given(text),
                (None, None) if needs_stdout => Answer::Missing(self.beside("out")),
                (None, None) => Answer::Unchecked,
            },
            expected: Expected {
                stderr: entry.stderr.as_ref().map(|t| self.text(t)).transpose()?,
                stderr_lines: entry.stderr_lines,
                exit: entry.exit,
                saves: self.named_texts(&entry.saves)?,
                absent: entry.absent.clone(),
            },
            ..Batch::default()
        })
    }

    fn beside(&self, extension: &str) -> String {
        format!("{}/{}.{extension}", self.template.name, self.entry.name)
    }

    fn text_or_file(
        &self,
        text: Option<&TextEntry>,
        extension: &str,
    ) -> Result<Option<Text>, SuiteError> {
        let (path, raw) = (self.beside(extension), self.entry.raw);
        match (text, self.source.is_file(&path)) {
            (Some(TextEntry::Inline(_)), true) => Err(self.error(
                &format!("gives its std{extension} both here and in {path}"),
                "Keep one of them.",
            )),
            (Some(text), _) => self.text(text).map(Some),
            (None, exists) => Ok(exists.then_some(Text::File { path, raw })),
        }
    }

    fn text(&self, text: &TextEntry) -> Result<Text, SuiteError> {
        match text {
            TextEntry::Inline(text) => Ok(Text::Inline(text.clone().into_bytes())),
            TextEntry::File { file } => {
                let (path, raw) = (format!("{}/{file}", self.template.name), self.entry.raw);
                if !self.source.is_file(&path) {
                    let problem = format!("names {path}, which is not a file");
                    return Err(self.error(&problem, "Paths start from this file's folder."));
                }
                Ok(Text::File { path, raw })
            }
        }
    }

    fn named_texts(
        &self,
        texts: &BTreeMap<String, TextEntry>,
    ) -> Result<Vec<(String, Text)>, SuiteError> {
        let named = |(name, text): (&String, _)| Ok((name.clone(), self.text(text)?));
        texts.iter().map(named).collect()
    }
}
