//! `gridmark audit`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;

use super::setup::{CaseArgs, MachineArgs, Setup, spinner};
use super::suite_args::SuiteArgs;
use super::{Exit, print, reference};
use crate::audit::{Auditor, KnownPrograms};
use crate::report;
use crate::run::Trusted;
use crate::suite::{Amount, Suite};

/// Check a suite itself: its clauses, its goldens, and that it catches known faults
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmark audit my-suite
  gridmark audit boggle --submissions tests/submissions/boggle --hunt 10")]
pub struct Args {
    #[command(flatten)]
    suite: SuiteArgs,
    /// The folder with faults.toml and the solution [default: the suite's submissions/]
    #[arg(long, value_name = "DIR")]
    submissions: Option<PathBuf>,
    /// Try only the faults and variants with this in their name
    #[arg(long, value_name = "NAME")]
    only: Option<String>,
    /// Also measure whether hunt finds each fault within this time
    #[arg(long, value_name = "SECONDS")]
    hunt: Option<Amount>,
    /// Change the fresh cases
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The form of the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Name every case that catches a fault, not only the first few
    #[arg(long)]
    verbose: bool,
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
        let suite = self.suite.load_with_flaws()?;
        let known = self.known(&suite)?;
        let cases = CaseArgs {
            seed: self.seed,
            ..CaseArgs::default()
        };
        let mut setup = Setup::new(suite, &self.suite.suite, &self.machine, &cases, &[])?;
        let working = spinner("Auditing");
        setup.generate_cases(&[])?;

        let mut quick = setup.grader()?;
        quick.retain(|case| !case.memcheck);
        let oracle = self.hunt.map(|_| setup.oracle()).transpose()?;
        let time = Duration::from_secs_f64(self.hunt.map_or(0.0, |seconds| seconds.0));
        let auditor = Auditor {
            grader: &setup.grader()?,
            quick: &quick,
            hunt: oracle.as_ref().map(|oracle| (oracle, time)),
        };
        let reference = match (&setup.suite.reference, setup.assignment) {
            (Some(command), _) => {
                Some(Trusted::build(&setup.suite, &setup.sandbox, "reference", command)?.program)
            }
            (None, Some(assignment)) => Some(reference::program(assignment, &setup.sandbox)?),
            (None, None) => None,
        };
        let audit = auditor.run(reference, known.as_ref())?;
        drop(working);

        let most_cases = if self.verbose { usize::MAX } else { 3 };
        print(&match self.format {
            Format::Text => report::audit::text(&audit, &setup.suite, most_cases),
            Format::Json => report::audit::json(&audit, &setup.suite, self.seed),
        })?;
        Ok(Exit::success_if(audit.problems.is_empty()))
    }

    fn known(&self, suite: &Suite) -> anyhow::Result<Option<KnownPrograms>> {
        let own = suite
            .source
            .folder()
            .map(|folder| folder.join("submissions"));
        let Some(folder) = self
            .submissions
            .clone()
            .or(own.filter(|own| KnownPrograms::exists_in(own)))
        else {
            return Ok(None);
        };
        let mut known = KnownPrograms::load(&folder, suite)?;
        if let Some(part) = &self.only {
            known.only = part.clone();
            ensure!(
                known.selected(&known.faults).len() + known.selected(&known.variants).len() > 0,
                "no fault or variant has `{part}` in its name"
            );
        }
        Ok(Some(known))
    }
}
