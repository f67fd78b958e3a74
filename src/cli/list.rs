//! `gridmark list`.

use super::suite_args::find_suite;
use super::{Exit, print};
use crate::suite::{Overrides, Suite};
use crate::{builtin, report};

/// List the built-in suites, or one suite's cases and clauses
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gridmark list\n  gridmark list boggle")]
pub struct Args {
    /// A built-in suite's name, or a folder
    suite: Option<String>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let load = |source| Suite::load(source, &Overrides::default());
        print(&match self.suite {
            Some(name) => report::suite::contents(&load(find_suite(&name)?)?),
            None => {
                let suites = builtin::ALL.iter().map(builtin::source).map(load);
                report::suite::overview(&suites.collect::<Result<Vec<_>, _>>()?)
            }
        })?;
        Ok(Exit::Success)
    }
}
