//! Runs a case whose input is known beforehand, and holds the result against what was expected.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use super::compare::first_mismatch;
use super::{Finding, GradeError, Grader, Verdict, checker, diff, memcheck, paste};
use crate::sandbox::{Limits, Observation, Status};
use crate::submission::Program;
use crate::suite::{Batch, Case, Compare, Suite, Wording};
use crate::text::{self, Keep};

const LOG_LINES: usize = 8;

/// Writes the files that a case starts with.
fn place_files(suite: &Suite, case: &Case, folder: &Path) -> Result<(), GradeError> {
    for (name, contents) in &case.files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, suite.bytes(contents)?)?;
    }
    Ok(())
}

/// Runs the case once, and judges it under each wording: the suite's own, then the others.
pub fn run(
    grader: &Grader,
    program: &Program,
    case: &Case,
    batch: &Batch,
    mut limits: Limits,
) -> Result<(Observation, Vec<Finding>), GradeError> {
    let suite = grader.suite;
    let stdin = suite.bytes(&batch.stdin)?;
    let stdout = batch.expected.stdout.as_ref().map(|text| suite.bytes(text));
    let stdout = stdout.transpose()?;
    // The right answer is never too long.
    let longest_right = stdout.as_ref().map_or(0, |bytes| 2 * bytes.len() as u64);
    limits.output_bytes = limits.output_bytes.max(longest_right);

    let scratch = grader.sandbox.scratch()?;
    place_files(suite, case, scratch.path())?;
    let mut job = program.job(scratch.path(), scratch.path(), limits);
    job.args.extend(batch.args.iter().map(Into::into));
    let (seen, decided) = if case.memcheck {
        memcheck::run(grader.sandbox, program, job, &stdin)?
    } else {
        let seen = grader.sandbox.run(&job, &stdin)?;
        let decided = Finding::of_status(seen.status, &limits);
        (seen, decided)
    };

    let judge = Judge {
        grader,
        case,
        batch,
        stdin: &stdin,
        seen: &seen,
        folder: scratch.path(),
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
    Ok((seen, findings))
}

struct Judge<'a> {
    grader: &'a Grader<'a>,
    case: &'a Case,
    batch: &'a Batch,
    stdin: &'a [u8],
    seen: &'a Observation,
    folder: &'a Path,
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
                None => compare("the output", &self.case.compare, &want, &seen.stdout),
            };
            if !finding.passed() {
                return Ok(finding);
            }
        }
        let mut findings = Vec::new();
        if let Some(want) = &expected.stderr {
            let want = wording.apply(&suite.bytes(want)?);
            findings.push(compare("stderr", &Compare::Exact, &want, &seen.stderr));
        }
        findings.extend(expected.stderr_lines.map(|want| self.stderr_lines(want)));
        for (name, want) in &expected.saves {
            let (want, what) = (suite.bytes(want)?, format!("the file {name}"));
            findings.push(
                match read_saved(self.folder, name, 2 * want.len() as u64 + (1 << 20)) {
                    Ok(got) => compare(&what, &self.case.compare, &want, &got),
                    Err(_) => Finding::new(Verdict::WrongOutput, format!("{what} was not saved")),
                },
            );
        }
        for name in expected
            .absent
            .iter()
            .filter(|name| self.folder.join(name).exists())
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

fn compare(what: &str, how: &Compare, want: &[u8], got: &[u8]) -> Finding {
    let Some(at) = first_mismatch(how, want, got) else {
        return Finding::pass();
    };
    let (message, diff) = diff::describe(what, how, want, got, at);
    let mut finding = Finding::new(Verdict::WrongOutput, message);
    finding.failure.diff = Some(diff);
    finding
}

/// Reads a file that a program left. We are outside the sandbox, so links are not followed.
pub fn read_saved(folder: &Path, name: &str, most: u64) -> io::Result<Vec<u8>> {
    let path = folder.canonicalize()?.join(name);
    if path.canonicalize()? != path || !path.is_file() {
        return Err(io::ErrorKind::NotFound.into());
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}
