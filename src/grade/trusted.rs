//! A program of the suite's own: its reference, generator, validator or checker.

use std::fs;
use std::path::Path;
use std::time::Duration;

use super::{Finding, GradeError};
use crate::sandbox::{Limits, Observation, Sandbox, Scratch, Status};
use crate::submission::{Builder, Program, Staged, SubmissionError};
use crate::suite::{Place, Recipe, Suite, SuiteError};
use crate::text::{self, Keep};

/// It runs in the sandbox like any other, with room to spare.
const LIMITS: Limits = Limits {
    cpu: Duration::from_secs(60),
    wall: Duration::from_secs(120),
    memory_kib: 2 << 20,
    output_bytes: 256 << 20,
    disk_bytes: 256 << 20,
    processes: 256,
};

pub struct Trusted<'a> {
    pub program: Program,
    sandbox: &'a Sandbox,
    /// Such as "the checker check.py".
    title: String,
    place: Place,
}

impl<'a> Trusted<'a> {
    /// `command` starts with a file or folder of the suite, which is built as a submission is,
    /// or with an installed tool, which is given the suite's files that the command names.
    pub fn build(
        suite: &Suite,
        sandbox: &'a Sandbox,
        role: &str,
        command: &str,
    ) -> Result<Self, GradeError> {
        let (title, place) = (
            format!("the {role} {command}"),
            suite.source.place("suite.toml"),
        );
        let error =
            |why: &dyn std::fmt::Display| place.error(format!("{title} cannot be used: {why}"));
        let folder = suite.source.folder().unwrap_or(Path::new(""));
        let words = shlex::split(command).unwrap_or_default();
        let (first, rest) = words
            .split_first()
            .ok_or_else(|| error(&"it is not a command"))?;

        let named_files = sandbox.scratch()?;
        let mut recipe = if role == "reference" {
            suite.recipe.clone()
        } else {
            Recipe::default()
        };
        let (path, args) = if folder.join(first).exists() {
            (folder.join(first), rest)
        } else {
            let mut files = rest
                .iter()
                .filter(|word| folder.join(word).is_file())
                .peekable();
            if files.peek().is_none() {
                return Err(error(&"it names no file of the suite")
                    .fix("Paths start from the suite's folder.")
                    .into());
            }
            let mut run = command.to_owned();
            for file in files {
                let name = Path::new(file).file_name().unwrap_or_default();
                fs::write(named_files.path().join(name), fs::read(folder.join(file))?)?;
                run = run.replace(file, &name.to_string_lossy());
            }
            recipe = Recipe {
                run: Some(run),
                ..Recipe::default()
            };
            (named_files.path().to_owned(), &[][..])
        };
        let builder = Builder {
            sandbox,
            recipe: &recipe,
            provided: &[],
        };
        let build = match Staged::new(&path, sandbox).and_then(|s| builder.build(s, None)) {
            Err(SubmissionError::Unjudged(why)) => return Err(error(&why).into()),
            build => build?,
        };
        let program = build
            .program
            .map_err(|why| error(&format!("{why}\n{}", build.log)))?;
        Ok(Self {
            program: program.with_args(args),
            sandbox,
            title,
            place,
        })
    }

    pub fn scratch(&self) -> Result<Scratch, GradeError> {
        Ok(self.sandbox.scratch()?)
    }

    /// Runs it in `folder`, whatever comes of that.
    pub fn observe(
        &self,
        folder: &Scratch,
        args: &[String],
        stdin: &[u8],
    ) -> Result<Observation, GradeError> {
        let mut job = self.program.job(folder.path(), folder.path(), LIMITS);
        job.args.extend(args.iter().map(Into::into));
        self.sandbox.run(&job, stdin).map_err(GradeError::Sandbox)
    }

    /// The suite's error for a run that ended as it should not.
    pub fn failed(&self, seen: &Observation, detail: &str) -> SuiteError {
        let how = match (seen.status, Finding::of_status(seen.status, &LIMITS)) {
            (Status::Exited(code), _) => format!("it exited {code}"),
            (_, finding) => finding
                .map(|finding| finding.failure.message)
                .unwrap_or_default(),
        };
        let error = self
            .place
            .error(format!("{} failed {detail}: {how}", self.title));
        match text::excerpt(&self.program.as_at_home(&seen.stderr), 8, Keep::End) {
            said if said.is_empty() => error,
            said => error.fix(said.replace('\n', "\n  ")),
        }
    }
}
