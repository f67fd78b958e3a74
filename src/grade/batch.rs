//! Runs a case whose input is known beforehand, and holds the result against what was expected.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::finding::{Attempt, Finding};
use super::options::Options;
use super::report::Verdict;
use super::{checker, diff, memcheck, paste};
use crate::run::{GradeError, Run, Trusted, Workspace, run_batch};
use crate::sandbox::{Observation, Sandbox, Status};
use crate::submission::Program;
use crate::suite::{Answer, Batch, Case, Compare, Suite, Wording, first_mismatch};
use crate::text::{self, Keep};

const LOG_LINES: usize = 8;

pub struct BatchJudge<'a> {
    suite: &'a Suite,
    sandbox: &'a Sandbox,
    options: Options,
    checkers: BTreeMap<String, Trusted<'a>>,
}

impl<'a> BatchJudge<'a> {
    pub fn new(
        suite: &'a Suite,
        sandbox: &'a Sandbox,
        options: Options,
    ) -> Result<Self, GradeError> {
        let mut checkers = BTreeMap::new();
        for how in suite
            .cases
            .iter()
            .map(|case| &case.compare)
            .chain([&suite.compare])
        {
            if let Compare::Checker(command) = how
                && let Entry::Vacant(entry) = checkers.entry(command.clone())
            {
                entry.insert(Trusted::build(suite, sandbox, "checker", command)?);
            }
        }
        Ok(Self {
            suite,
            sandbox,
            options,
            checkers,
        })
    }

    fn checker(&self, case: &Case) -> Option<&Trusted<'a>> {
        match &case.compare {
            Compare::Checker(command) => self.checkers.get(command),
            _ => None,
        }
    }

    /// Runs the case once, and judges it under each wording.
    pub fn attempt(
        &self,
        program: &Program,
        case: &Case,
        batch: &Batch,
    ) -> Result<Attempt, GradeError> {
        let (suite, mut limits) = (self.suite, case.limits);
        let stdin = suite.bytes(&batch.stdin)?;
        let stdout = match &batch.answer {
            Answer::Given(text) | Answer::Generated(_, Some(text)) => Some(suite.bytes(text)?),
            Answer::Unchecked => None,
            Answer::Missing(_) | Answer::Generated(_, None) => {
                return Err(case
                    .place
                    .error(format!("case `{}` has no answer yet", case.name))
                    .into());
            }
        };
        // The right answer is never too long.
        let longest_right = stdout.as_ref().map_or(0, |bytes| 2 * bytes.len() as u64);
        limits.output_bytes = limits.output_bytes.max(longest_right);

        let (Run { workspace, seen }, decided) = if case.memcheck {
            let workspace = Workspace::empty(self.sandbox)?;
            workspace.place_files(suite, case)?;
            let (seen, decided) = memcheck::run(
                self.sandbox,
                workspace.job(program, &batch.args, limits),
                &stdin,
            )?;
            (Run { workspace, seen }, decided)
        } else {
            let run = run_batch(self.sandbox, suite, program, case, batch, limits)?;
            let decided = Finding::of_status(run.seen.status, &limits);
            (run, decided)
        };
        let judge = Judge {
            grader: self,
            case,
            batch,
            stdin: &stdin,
            seen: &seen,
            workspace: &workspace,
        };
        let own = Wording::default();
        let mut findings = Vec::new();
        for wording in [&own].into_iter().chain(&suite.wordings) {
            let mut finding = match &decided {
                Some(finding) => finding.clone(),
                None => judge.expectations(stdout.as_deref(), wording)?,
            };
            if finding.verdict.is_failure() {
                judge.add_evidence(&mut finding, program);
            }
            findings.push(finding);
        }
        Ok(Attempt { seen, findings })
    }
}

struct Judge<'a> {
    grader: &'a BatchJudge<'a>,
    case: &'a Case,
    batch: &'a Batch,
    stdin: &'a [u8],
    seen: &'a Observation,
    workspace: &'a Workspace<'a>,
}

impl Judge<'_> {
    fn expectations(
        &self,
        stdout: Option<&[u8]>,
        wording: &Wording,
    ) -> Result<Finding, GradeError> {
        let (suite, expected, seen) = (self.grader.suite, &self.batch.expected, self.seen);
        if let Some(want) = stdout.map(|want| wording.apply(want)) {
            let finding = match self.grader.checker(self.case) {
                Some(checker) => {
                    checker::ask(checker, &self.case.name, self.stdin, &want, &seen.stdout)?
                }
                None => compare("the output", Some(self.case), &want, &seen.stdout),
            };
            if !finding.passed() {
                return Ok(finding);
            }
        }
        let mut findings = Vec::new();
        if let Some(want) = &expected.stderr {
            let want = wording.apply(&suite.bytes(want)?);
            findings.push(compare("stderr", None, &want, &seen.stderr));
        }
        findings.extend(expected.stderr_lines.map(|want| self.stderr_lines(want)));
        for (name, want) in &expected.saves {
            let (want, what) = (suite.bytes(want)?, format!("the file {name}"));
            findings.push(
                match self.workspace.read(name, 2 * want.len() as u64 + (1 << 20)) {
                    Ok(got) => compare(&what, Some(self.case), &want, &got),
                    Err(_) => Finding::new(Verdict::WrongOutput, format!("{what} was not saved")),
                },
            );
        }
        for name in expected
            .absent
            .iter()
            .filter(|name| self.workspace.folder().join(name).exists())
        {
            let message = format!("the file {name} should not exist");
            findings.push(Finding::new(Verdict::WrongOutput, message));
        }
        if let (Some(want), Status::Exited(got)) = (expected.exit, seen.status)
            && i32::from(want) != got
        {
            let message = format!("the exit status is {got}, not {want}");
            findings.push(Finding::new(Verdict::WrongExit, message));
        }
        Ok(findings
            .into_iter()
            .find(|f| !f.passed())
            .unwrap_or_else(Finding::pass))
    }

    fn stderr_lines(&self, want: usize) -> Finding {
        let lines = self.seen.stderr.split(|&byte| byte == b'\n');
        let got = lines.filter(|line| !line.trim_ascii().is_empty()).count();
        if got == want {
            return Finding::pass();
        }
        let message = format!(
            "stderr should have {}, but has {got}",
            text::count(want, "line")
        );
        Finding::new(Verdict::WrongOutput, message)
    }

    fn add_evidence(&self, finding: &mut Finding, program: &Program) {
        let (options, failure) = (&self.grader.options, &mut finding.failure);
        let valgrind = if self.case.memcheck {
            "valgrind --leak-check=full "
        } else {
            ""
        };
        let typed = format!("{valgrind}{}", program.typed());
        let suite = &options.suite_argument;
        let command = paste::command(
            suite,
            options.seed,
            self.case,
            self.batch,
            self.stdin,
            &typed,
        );
        failure.command = Some(command);
        failure.input_bytes = self.stdin.len() + self.batch.args.concat().len();
        if failure.log.is_none() && !self.seen.stderr.is_empty() {
            let log = program.as_at_home(&self.seen.stderr);
            failure.log = Some(text::excerpt(&log, LOG_LINES, Keep::End));
        }
    }
}

fn compare(what: &str, case: Option<&Case>, want: &[u8], got: &[u8]) -> Finding {
    let (how, at) = match case {
        Some(case) => (&case.compare, case.first_mismatch(want, got)),
        None => (&Compare::Exact, first_mismatch(&Compare::Exact, want, got)),
    };
    let Some(at) = at else {
        return Finding::pass();
    };
    let (message, diff) = diff::describe(what, how, want, got, at);
    let mut finding = Finding::new(Verdict::WrongOutput, message);
    finding.failure.diff = Some(diff);
    finding
}
