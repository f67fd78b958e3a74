//! `gridmark show`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use super::setup::{CaseArgs, MachineArgs, Setup};
use super::suite_args::find_suite;
use super::{Exit, print};
use crate::grade::saved_command;
use crate::report;
use crate::suite::{Case, Overrides, Suite};

/// Show a case or a clause, or write a case out to run by hand
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmark show boggle board.blank
  gridmark show crossword samples/1-two-cells --save case")]
pub struct Args {
    /// A built-in suite's name, or a folder
    suite: String,
    /// A clause, or a case with or without its group
    name: String,
    /// Write the case's input, files and expected output into this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// The seed of the run that a fresh case came from
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Run the suite's own generator with your rights
    #[arg(long)]
    no_isolation: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let mut suite = Suite::load(find_suite(&self.suite)?, &Overrides::default())?;
        if let Some(clause) = suite.clause(&self.name) {
            if self.save.is_some() {
                bail!("{} is a clause, and only a case can be saved", self.name);
            }
            print(&report::suite::clause(&suite, clause))?;
            return Ok(Exit::Success);
        }
        let index = find_case(&suite, &self.name)?;
        if suite.cases[index].generated().is_some() {
            let only = [suite.cases[index].name.clone()];
            // A built-in generator runs no program, so it needs no isolation.
            let machine = MachineArgs {
                no_isolation: self.no_isolation || suite.source.folder().is_none(),
                ..MachineArgs::default()
            };
            let cases = CaseArgs {
                seed: self.seed,
                ..CaseArgs::default()
            };
            let mut setup = Setup::new(suite, &self.suite, &machine, &cases, &[])?;
            setup.generate_cases(&only)?;
            suite = setup.suite;
        }
        let case = &suite.cases[index];
        print(&match &self.save {
            Some(folder) => save(&suite, case, folder)?,
            None => report::suite::case(&suite, case)?,
        })?;
        Ok(Exit::Success)
    }
}

fn find_case(suite: &Suite, name: &str) -> anyhow::Result<usize> {
    if let Some(index) = suite.cases.iter().position(|case| case.name == name) {
        return Ok(index);
    }
    let alike = || {
        (0..)
            .zip(&suite.cases)
            .filter(|(_, case)| case.short_name() == name)
    };
    match alike().collect::<Vec<_>>()[..] {
        [(index, _)] => Ok(index),
        [] => {
            let cases = suite.cases.iter().map(|case| &*case.name);
            let names = cases.chain(suite.clauses.iter().map(|clause| &*clause.name));
            let error = suite
                .source
                .place("")
                .error(format!("there is no case or clause `{name}`"));
            Err(error
                .fix("`gridmark list SUITE` names them all.")
                .suggest(name, names)
                .into())
        }
        _ => {
            let names: Vec<_> = alike().map(|(_, case)| &*case.name).collect();
            bail!("several cases are named `{name}`: {}", names.join(", "))
        }
    }
}

/// Writes the case's files, and says how to run it. No file that is there is changed.
fn save(suite: &Suite, case: &Case, folder: &Path) -> anyhow::Result<String> {
    let name = case.short_name();
    let mut files: Vec<_> = case
        .files
        .iter()
        .map(|(name, text)| (name.clone(), text))
        .collect();
    if let Some(batch) = case.batch() {
        files.push((format!("{name}.in"), &batch.stdin));
        files.extend(
            batch
                .answer
                .text()
                .map(|text| (format!("{name}.out"), text)),
        );
    }
    if files.is_empty() {
        bail!("{} is a dialogue, and has no files to save", case.name);
    }
    for (name, text) in &files {
        let (path, bytes) = (folder.join(name), suite.bytes(text)?);
        if fs::read(&path).is_ok_and(|old| old != *bytes) {
            bail!(
                "{} exists and holds something else; remove it, or save elsewhere",
                path.display()
            );
        }
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, bytes))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    let names: Vec<_> = files
        .iter()
        .map(|(name, _)| crate::text::escape(name))
        .collect();
    let mut told = format!("Wrote {} in {}\n", names.join(", "), folder.display());
    if let Some(batch) = case.batch() {
        let program = format!("./{}", suite.recipe.program.as_deref().unwrap_or("program"));
        let command = saved_command(case, batch, &program, &folder.to_string_lossy());
        told += &format!("Run it with: {command}\n");
    }
    Ok(told)
}
