//! `gridmark record`.

use anyhow::{anyhow, bail};
use similar::TextDiff;

use super::setup::{CaseArgs, MachineArgs, Setup, SubmissionArgs};
use super::suite_args::SuiteArgs;
use super::{Exit, print};
use crate::grade::{Grader, Verdict};
use crate::report::layout::{BAD, GOOD, NOTE, paint};
use crate::sandbox::Status;
use crate::submission::Program;
use crate::suite::{Answer, Batch, Case, Flaw, Text};
use crate::text::{self, Keep, count};

const DIFF_LINES: usize = 40;

/// Fill in missing expected output from a program that you trust
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmark record my-suite solution.c
  gridmark record my-suite solution.c --update --only big")]
#[command(mut_arg("submission", |arg| arg.value_name("PROGRAM")))]
pub struct Args {
    #[command(flatten)]
    suite: SuiteArgs,
    #[command(flatten)]
    program: SubmissionArgs,
    /// Also replace the expected output that the program disagrees with
    #[arg(long)]
    update: bool,
    /// Record only this group, or the cases with this in their name
    #[arg(long, value_name = "PATTERN")]
    only: Vec<String>,
    #[command(flatten)]
    machine: MachineArgs,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Agrees,
    Written,
    Differs,
    Failed,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let suite = self.suite.load_with_flaws()?;
        if suite.source.folder().is_none() {
            bail!(
                "a built-in suite cannot be changed; copy it with `gridmark new DIR --from {}`",
                self.suite.suite
            );
        }
        if let Some(Flaw::Other(error)) = suite
            .flaws
            .iter()
            .find(|flaw| matches!(flaw, Flaw::Other(_)))
        {
            return Err(error.clone().into());
        }
        let cases = CaseArgs {
            only: self.only.clone(),
            ..CaseArgs::default()
        };
        let setup = Setup::new(suite, &self.suite.suite, &self.machine, &cases, &[])?;
        let grader = setup.grader()?;
        let build = grader.build(&self.program.submission, &self.program.choices())?;
        let program = build.into_program().map_err(|why| anyhow!(why))?;

        let mut outcomes = Vec::new();
        for case in grader.cases() {
            let has_golden =
                |batch: &&Batch| matches!(batch.answer, Answer::Given(_) | Answer::Missing(_));
            if let Some(batch) = case.batch().filter(has_golden) {
                outcomes.push(self.record(&grader, &program, case, batch)?);
            }
        }
        let tally = |kind| outcomes.iter().filter(|&&outcome| outcome == kind).count();
        let [written, agree, differ, failed] = [
            Outcome::Written,
            Outcome::Agrees,
            Outcome::Differs,
            Outcome::Failed,
        ]
        .map(tally);
        print(&format!(
            "Recorded {}; {agree} agreed already.\n",
            count(written, "case")
        ))?;
        if differ > 0 {
            print(&format!(
                "Left {} unchanged; --update replaces what differs.\n",
                count(differ, "case")
            ))?;
        }
        Ok(Exit::success_if(differ + failed == 0))
    }

    fn record(
        &self,
        grader: &Grader,
        program: &Program,
        case: &Case,
        batch: &Batch,
    ) -> anyhow::Result<Outcome> {
        let (suite, name) = (grader.suite, text::escape(&case.name));
        // Without the old answer, a failure means that the run itself is not fit to record.
        let mut unanswered = batch.clone();
        unanswered.answer = Answer::Unchecked;
        let old = batch.answer.text();
        let attempt = grader.run_case(
            program,
            &Case {
                memcheck: false,
                ..case.with_batch(unanswered)
            },
        )?;
        let (seen, findings) = (&attempt.seen, &attempt.findings);
        let foresees_error = batch.expected.exit.is_some()
            || batch.expected.stderr_lines.is_some()
            || batch.expected.stderr.is_some();
        let unfit = match (&findings[0], seen.status) {
            (finding, _) if finding.verdict != Verdict::Pass => Some(finding.failure.message.clone()),
            (_, Status::Exited(code @ 1..)) if seen.stdout.is_empty() && !foresees_error => {
                Some(format!("the program printed nothing and exited {code}; if it should, give the case `exit = {code}`"))
            }
            _ if *text::clean(&seen.stdout) != *seen.stdout && !batch.raw => {
                Some("the output has CRLF or a BOM, which a golden keeps only in a case with `raw = true`".to_owned())
            }
            _ => None,
        };
        if let Some(why) = unfit {
            print(&format!("{}  {name}: {why}\n", paint(BAD, "failed ")))?;
            return Ok(Outcome::Failed);
        }
        if let Some(old) = old {
            if grader
                .run_case(
                    program,
                    &Case {
                        memcheck: false,
                        ..case.clone()
                    },
                )?
                .findings[0]
                .passed()
            {
                return Ok(Outcome::Agrees);
            }
            print(&format!(
                "{}  {name}\n{}\n",
                paint(NOTE, "differs"),
                difference(&suite.bytes(old)?, &seen.stdout)
            ))?;
            if !self.update {
                return Ok(Outcome::Differs);
            }
        }
        let path = match &batch.answer {
            Answer::Given(Text::File { path, .. }) | Answer::Missing(path) => Some(path.as_str()),
            _ => None,
        };
        let written = suite.store_answer(case, path, &seen.stdout)?;
        print(&format!(
            "{}  {}\n",
            paint(GOOD, "wrote  "),
            text::escape(written.to_string())
        ))?;
        Ok(Outcome::Written)
    }
}

fn difference(old: &[u8], new: &[u8]) -> String {
    let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(new));
    let diff = TextDiff::configure()
        .timeout(std::time::Duration::from_secs(1))
        .diff_lines(&*old, &*new);
    let unified = diff.unified_diff().header("golden", "program").to_string();
    text::excerpt(unified.as_bytes(), DIFF_LINES, Keep::Start)
}
