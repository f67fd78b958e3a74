//! The arguments that name a suite and change its settings.

use std::path::Path;

use anyhow::bail;

use crate::builtin;
use crate::report::layout::{NOTE, paint};
use crate::suite::{Amount, Compare, LimitChanges, Overrides, Place, Source, Suite};

#[derive(clap::Args, Debug)]
pub struct SuiteArgs {
    /// A built-in suite's name, or a folder
    pub suite: String,
    /// CPU seconds for a case, in place of the suite's default
    #[arg(long, value_name = "SECONDS", help_heading = "Limits and comparison")]
    time_limit: Option<Amount>,
    /// Resident memory for a case, in place of the suite's default
    #[arg(long, value_name = "MIB", help_heading = "Limits and comparison")]
    memory_limit: Option<Amount>,
    /// Output for a case, in place of the suite's default
    #[arg(long, value_name = "MIB", help_heading = "Limits and comparison")]
    output_limit: Option<Amount>,
    /// exact, trailing-blanks, tokens, any-order, tolerance=N or checker=FILE
    #[arg(long, value_name = "HOW", help_heading = "Limits and comparison")]
    compare: Option<Compare>,
}

/// A built-in name comes first; `./NAME` is always the folder.
pub fn find_suite(name: &str) -> anyhow::Result<Source> {
    let path = Path::new(name);
    if let Some(assignment) = builtin::find(name) {
        if path.join("suite.toml").is_file() {
            let note = format!("using the built-in {name}; for the folder here, write ./{name}");
            super::tell(&paint(NOTE, "note:"), &note);
        }
        return Ok(builtin::source(&assignment));
    }
    if path.is_dir() {
        return Ok(Source::Folder(path.to_owned()));
    }
    if path.exists() {
        bail!(
            "{name} is a file, but a suite is a folder or a built-in name. The suite comes first."
        );
    }
    let names = builtin::ALL.map(|assignment| assignment.name);
    let error = Place::file(name).error("there is no such folder or built-in suite");
    let error = error.fix(format!("The built-in suites are {}.", names.join(", ")));
    Err(error.suggest(name, names).into())
}

impl SuiteArgs {
    pub fn overrides(&self) -> Overrides {
        // A path on the command line starts from here, and not from the suite's folder.
        let compare = self.compare.clone().map(|how| match &how {
            Compare::Checker(path) => Path::new(path).canonicalize().map_or(how.clone(), |path| {
                Compare::Checker(crate::shell::quote(&path.to_string_lossy()))
            }),
            _ => how,
        });
        let limits = LimitChanges {
            cpu_seconds: self.time_limit,
            wall_seconds: None,
            memory_mib: self.memory_limit,
            output_mib: self.output_limit,
        };
        Overrides { limits, compare }
    }

    pub fn load(&self) -> anyhow::Result<Suite> {
        let suite = Suite::load(find_suite(&self.suite)?, &self.overrides())?;
        builtin::check(&suite)?;
        Ok(suite)
    }

    pub fn load_with_flaws(&self) -> anyhow::Result<Suite> {
        let suite = Suite::load_with_flaws(find_suite(&self.suite)?, &self.overrides())?;
        builtin::check(&suite)?;
        Ok(suite)
    }
}
