//! `gridmark hunt`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;

use super::setup::{CaseArgs, MachineArgs, Setup, SubmissionArgs, spinner};
use super::suite_args::SuiteArgs;
use super::{Exit, print, tell};
use crate::hunt::{self, Hunter};
use crate::report;
use crate::submission::Build;
use crate::suite::Amount;

/// Find an input that a submission gets wrong, and shrink it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmark hunt boggle homework/
  gridmark hunt my-suite sum.c --seconds 60 --save my-suite/found")]
pub struct Args {
    #[command(flatten)]
    suite: SuiteArgs,
    #[command(flatten)]
    submission: SubmissionArgs,
    /// How long to search
    #[arg(long, value_name = "N", default_value = "10")]
    seconds: Amount,
    /// Try other inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The form of the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Add what is found, as a golden case, to the group in this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    #[command(flatten)]
    machine: MachineArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let setup = Setup::new(
            self.suite.load()?,
            &self.suite.suite,
            &self.machine,
            &CaseArgs::default(),
            &[],
        )?;
        let working = spinner("Hunting");
        let (grader, oracle) = (&setup.grader()?, &setup.oracle()?);
        let build = grader.build(&self.submission.submission, &self.submission.choices())?;
        let program = match &build {
            Build::Built { program, .. } => program,
            Build::Unjudged(why) => return Err(why.clone().into()),
            Build::Failed { reason, log } => {
                drop(working);
                tell("not built:", &format!("{reason}\n{log}"));
                return Ok(Exit::FellShort);
            }
        };
        let hunter = Hunter {
            grader,
            oracle,
            program,
        };
        let hunt = hunter.hunt(self.seed, Duration::from_secs_f64(self.seconds.0))?;
        drop(working);

        print(&match self.format {
            Format::Text => report::hunt::text(&hunt, &setup.suite, program.typed()),
            Format::Json => report::hunt::json(&hunt, self.seed, program.typed()),
        })?;
        if let (Some(found), Some(folder)) = (&hunt.found, &self.save) {
            let saved = hunt::save(found, &setup.suite, folder);
            let name =
                saved.with_context(|| format!("cannot save the case in {}", folder.display()))?;
            tell("Saved", &format!("the case {name} in {}", folder.display()));
        }
        Ok(Exit::success_if(hunt.found.is_none()))
    }
}
