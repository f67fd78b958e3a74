//! `gridmark grade`.

use std::io::IsTerminal;
use std::path::PathBuf;

use super::setup::{CaseArgs, MachineArgs, Setup, SubmissionArgs, spinner};
use super::suite_args::SuiteArgs;
use super::{Exit, print, tell};
use crate::submission::Choices;
use crate::{report, shell};

/// Build a submission, run it against a suite and score it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmark grade boggle homework/
  gridmark grade crossword main.c --only invalid --format json
  gridmark grade tests/ solution.py --time-limit 5 --compare tokens")]
pub struct Args {
    #[command(flatten)]
    suite: SuiteArgs,
    #[command(flatten)]
    submission: SubmissionArgs,
    /// The form of the report
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    cases: CaseArgs,
    /// More rules for answering an interactive program's prompts
    #[arg(long, value_name = "FILE")]
    dialogue: Option<PathBuf>,
    #[command(flatten)]
    machine: MachineArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// JUnit XML, for CI
    Junit,
    /// One page that needs no other file
    Html,
    /// Gradescope's results.json
    Gradescope,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let (suite, path) = (&self.suite.suite, &self.submission.submission);
        let mut setup = Setup::new(self.suite.load()?, suite, &self.machine, &self.cases, &[])?;
        let working = spinner("Grading");
        setup.generate_cases(&self.cases.only)?;
        let choices = Choices {
            dialogue: self.dialogue.clone(),
            ..self.submission.choices()
        };
        let report = setup.grader()?.grade(path, &choices)?;
        drop(working);

        let hunt = shell::command(
            "gridmark hunt",
            &[suite.clone(), path.display().to_string()],
        );
        print(&match self.format {
            Format::Text => report::text::render(&report, setup.can_hunt().then_some(&hunt)),
            Format::Json => report::json::render(&report),
            Format::Junit => report::junit::render(&report)?,
            Format::Html => report::html::render(&report)?,
            Format::Gradescope => report::gradescope::render(&report),
        })?;
        let Some(why) = report.outcome.unjudged() else {
            return Ok(Exit::success_if(report.is_full_marks()));
        };
        // Whoever sent the report elsewhere should still learn why the status is 2.
        if self.format != Format::Text || !std::io::stdout().is_terminal() {
            tell("unjudged:", why.reason.lines().next().unwrap_or_default());
        }
        Ok(Exit::NotJudged)
    }
}
