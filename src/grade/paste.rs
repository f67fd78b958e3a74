//! The command that runs a case again at the student's own desk.

use std::borrow::Cow;
use std::path::Path;

use super::options::Options;
use crate::run::program_name;
use crate::submission::Program;
use crate::suite::{Batch, Case, Feed, Suite, SuiteError};
use crate::{shell, text};

/// Past this, an input is better saved to a file than pasted.
const LONGEST: usize = 700;
/// Moves into a new folder that holds a copy of this one.
const IN_A_COPY: &str = r#"cd "$(mktemp -d)" && cp -R "$OLDPWD"/. ."#;

type NamedBytes<'a> = (&'a str, Cow<'a, [u8]>);

pub struct Paste<'a> {
    pub suite: &'a Suite,
    pub options: &'a Options,
    pub program: &'a Program,
    pub case: &'a Case,
    pub batch: &'a Batch,
    pub stdin: &'a [u8],
    pub files: &'a [NamedBytes<'a>],
}

pub struct Command {
    pub line: String,
    /// Whether the line spells out the whole of stdin.
    pub has_input: bool,
    /// The file that it reads otherwise.
    pub input_name: String,
}

impl Paste<'_> {
    pub fn read_files<'c>(
        suite: &Suite,
        case: &'c Case,
    ) -> Result<Vec<NamedBytes<'c>>, SuiteError> {
        let read = |(name, contents): &'c (String, _)| Ok((name.as_str(), suite.bytes(contents)?));
        case.files.iter().map(read).collect()
    }

    pub fn command(&self) -> Command {
        let input_name = format!("{}.in", self.case.short_name());
        let bytes = self.stdin.len()
            + self
                .files
                .iter()
                .map(|(_, bytes)| bytes.len())
                .sum::<usize>();
        let inline = (bytes < LONGEST)
            .then(|| self.self_contained())
            .filter(|line| line.len() < LONGEST);
        Command {
            has_input: inline.is_some() && matches!(self.batch.feed, Feed::Stdin),
            line: inline.unwrap_or_else(|| self.with_saved_files(&input_name)),
            input_name: text::escape(input_name),
        }
    }

    pub fn self_contained(&self) -> String {
        let mut steps = Vec::new();
        for ((name, bytes), (_, contents)) in self.files.iter().zip(&self.case.files) {
            let path = |path: &str| {
                shell::quote(&if path.starts_with('-') {
                    format!("./{path}")
                } else {
                    path.to_owned()
                })
            };
            steps.extend(
                name.rsplit_once('/')
                    .map(|(folder, _)| format!("mkdir -p {}", path(folder))),
            );
            steps.push(format!("{} > {}", shell::printf(bytes), path(name)));
            steps.extend(
                self.suite
                    .is_executable(contents)
                    .then(|| format!("chmod +x {}", path(name))),
            );
        }
        let run = start(self.batch, &self.typed());
        self.join(
            steps,
            match self.batch.feed {
                Feed::Stdin => shell::piped(self.stdin, &run),
                _ => run,
            },
        )
    }

    /// Each case is saved in a folder of its own, so that commands work one after another.
    fn with_saved_files(&self, input_name: &str) -> String {
        let (case, run) = (self.case, start(self.batch, &self.typed()));
        let reading = |input: &str| match self.batch.feed {
            Feed::Stdin if self.stdin.is_empty() => shell::piped(&[], &run),
            Feed::Stdin => format!("{run} < {}", shell::quote(input)),
            _ => run.clone(),
        };
        // A student has the built-in suites, and perhaps no other.
        if self.options.for_students && self.suite.source.folder().is_some() {
            return match self.join(Vec::new(), reading(input_name)) {
                line if line.len() > LONGEST => {
                    format!("{}…", &line[..line.floor_char_boundary(LONGEST)])
                }
                line => line,
            };
        }
        let mut folder = format!("case-{}", case.name.replace('/', "-"));
        let mut show = self.options.suite_arguments.clone();
        show.push(case.name.clone());
        if case.is_fresh() {
            folder += &format!("-seed-{}", self.options.seed);
            show.extend(["--seed".to_owned(), self.options.seed.to_string()]);
        }
        let show = format!(
            "{} --save {}",
            shell::command("gridmark show", &show),
            shell::quote(&folder)
        );
        if run.len() > LONGEST {
            return format!("{show}   # prints the command, which is long");
        }
        let copy = (!self.files.is_empty()).then(|| format!("cp -R {}/. .", shell::quote(&folder)));
        let run = self.join(
            copy.into_iter().collect(),
            reading(&format!("{folder}/{input_name}")),
        );
        format!("{show} && {run}")
    }

    /// The steps that make the case's files, then its `before` line, then `run`.
    fn join(&self, mut steps: Vec<String>, run: String) -> String {
        let name = program_name(self.suite);
        let is_line = self.batch.run.is_some() || self.batch.before.is_some();
        let lacks_program = is_line && !["", &format!("./{name}")].contains(&self.program.typed());
        if lacks_program {
            let launcher = format!("#!/bin/sh\nexec {} \"$@\"\n", self.program.typed());
            let name = shell::quote(name);
            steps.push(format!(
                "{} > {name} && chmod +x {name}",
                shell::printf(launcher.as_bytes())
            ));
        }
        steps.extend(self.batch.before.as_deref().map(shell::grouped));
        steps.push(run);
        // Nothing that the student handed in is written over.
        let own = self.program.files().join(self.program.working_folder());
        let mut written = self
            .files
            .iter()
            .map(|(name, _)| *name)
            .chain(lacks_program.then_some(name));
        match written.any(|name| own.join(name).exists()) {
            true => format!("({IN_A_COPY} && {})", steps.join(" && ")),
            false => steps.join(" && "),
        }
    }

    fn typed(&self) -> String {
        let valgrind = if self.case.memcheck {
            "valgrind --leak-check=full "
        } else {
            ""
        };
        format!("{valgrind}{}", self.program.typed())
    }
}

/// What starts the case: its line, or the program with its arguments.
fn start(batch: &Batch, typed: &str) -> String {
    match &batch.run {
        Some(line) => shell::grouped(line),
        None => shell::command(typed, &batch.args),
    }
}

/// The command for a case that `show --save` has written into `folder`.
pub fn saved_command(case: &Case, batch: &Batch, typed: &str, folder: &str) -> String {
    let stdin = Path::new(folder).join(format!("{}.in", case.short_name()));
    let stdin = stdin.strip_prefix(".").unwrap_or(&stdin).to_string_lossy();
    let run = match batch.feed {
        Feed::Stdin => format!("{} < {}", start(batch, typed), shell::quote(&stdin)),
        _ => start(batch, typed),
    };
    let before = batch.before.as_deref().map(shell::grouped);
    before
        .into_iter()
        .chain([run])
        .collect::<Vec<_>>()
        .join(" && ")
}
