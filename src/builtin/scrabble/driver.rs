//! Ties the Scrabble Junior dialogues to the grader.

use std::fs;
use std::path::Path;

use super::play::play;
use super::rules::Dialogue;
use super::script::Script;
use crate::run::dialogue::{Driver, Play, Session};
use crate::run::{GradeError, read_saved};
use crate::sandbox::{Limits, Sandbox};
use crate::submission::{Program, Unjudged};
use crate::suite::{self, Case, CaseKind, Suite, SuiteError, TomlFile};

#[derive(Debug)]
pub struct ScrabbleDriver;

struct ScrabbleSession<'a> {
    suite: &'a Suite,
    sandbox: &'a Sandbox,
    dialogue: Dialogue,
}

impl ScrabbleDriver {
    /// Reads a suite's rule files and scripts, to find their mistakes before anything is graded.
    pub fn check(&self, suite: &Suite) -> Result<(), SuiteError> {
        if !suite.dialogue.is_empty() {
            Dialogue::parse(&suite.dialogue)?;
        }
        for case in &suite.cases {
            if let CaseKind::Script(script) = &case.kind {
                read_script(script)?;
            }
        }
        Ok(())
    }
}

fn read_script(script: &suite::Script) -> Result<Script, SuiteError> {
    let read = script.table.clone().try_into::<Script>();
    read.map_err(|error| script.place.error(error.message()))
}

impl Driver for ScrabbleDriver {
    /// The suite's rules apply first, then the submission's `dialogue.toml`, then `rules`.
    fn start<'a>(
        &self,
        suite: &'a Suite,
        sandbox: &'a Sandbox,
        program: &Program,
        rules: Option<&Path>,
    ) -> Result<Box<dyn Session + 'a>, GradeError> {
        let mut layers = suite.dialogue.clone();
        let unusable = |why: String| Unjudged::new(why, "Mend that dialogue file.");
        let mut folders: Vec<_> = program.home().ancestors().collect();
        folders.reverse();
        for name in folders.iter().map(|folder| folder.join("dialogue.toml")) {
            let name = name.to_string_lossy().into_owned();
            if let Ok(bytes) = read_saved(program.files(), &name, 1 << 20) {
                layers.push(TomlFile::new(name, &bytes));
            }
        }
        if let Some(path) = rules {
            let name = path.display().to_string();
            let bytes = fs::read(path)
                .map_err(|error| unusable(format!("{name} cannot be read: {error}")))?;
            layers.push(TomlFile::new(name, &bytes));
        }

        let dialogue = Dialogue::parse(&layers).map_err(|error| unusable(error.to_string()))?;
        Ok(Box::new(ScrabbleSession {
            suite,
            sandbox,
            dialogue,
        }))
    }
}

impl Session for ScrabbleSession<'_> {
    fn play(
        &self,
        program: &Program,
        case: &Case,
        script: &suite::Script,
        limits: Limits,
    ) -> Result<Play, GradeError> {
        let read =
            |(name, text): &(String, _)| Ok((name.clone(), self.suite.bytes(text)?.into_owned()));
        let files: Vec<_> = case
            .files
            .iter()
            .map(read)
            .collect::<Result<_, GradeError>>()?;
        let script = read_script(script)?.played_first(case.probe);
        Ok(play(
            &self.dialogue,
            &script,
            &files,
            program,
            self.sandbox,
            limits,
        )?)
    }
}
