//! Takes a submission through its build and its cases.

use std::path::Path;

use super::finding::{Attempt, Finding};
use super::judge::{Candidate, Judge};
use super::options::Options;
use super::outcome::Outcome;
use super::report::{BuildResult, FORMAT, Report, Verdict};
use super::rubric::Rubric;
use super::schedule::{self, Machine};
use super::{score, select::select};
use crate::run::GradeError;
use crate::sandbox::{Sandbox, Usage};
use crate::submission::{Build, Builder, Choices, Program, Staged, Unjudged};
use crate::suite::{Case, CaseKind, Suite};
use crate::text;

/// Grades any number of submissions, from any number of threads. Cases run in the caller's
/// rayon pool.
pub struct Grader<'a> {
    pub suite: &'a Suite,
    pub sandbox: &'a Sandbox,
    pub options: Options,
    pub rubric: Rubric<'a>,
    judge: Judge<'a>,
    machine: Machine,
}

impl<'a> Grader<'a> {
    pub fn new(
        suite: &'a Suite,
        sandbox: &'a Sandbox,
        options: Options,
    ) -> Result<Self, GradeError> {
        let selected = select(suite, &options.only)?.into_iter();
        Ok(Self {
            rubric: Rubric::new(
                suite,
                selected.map(|index| &suite.cases[index]),
                options.strict,
            ),
            judge: Judge::new(suite, sandbox, options.clone())?,
            machine: Machine::default(),
            suite,
            sandbox,
            options,
        })
    }

    /// The selected cases, in the suite's order.
    pub fn cases(&self) -> impl Iterator<Item = &'a Case> {
        self.rubric.cases.iter().map(|worth| worth.case)
    }

    /// Leaves out the cases that fail a test.
    pub fn retain(&mut self, keep: impl Fn(&Case) -> bool) {
        let kept = self.cases().filter(|case| keep(case));
        self.rubric = Rubric::new(self.suite, kept, self.options.strict);
    }

    pub fn is_scored(&self, case: &Case) -> bool {
        self.suite.is_scored(case, self.options.strict)
    }

    /// A submission that cannot be judged still has a report. An error is ours or the suite's.
    pub fn grade(&self, submission: &Path, choices: &Choices) -> Result<Report, GradeError> {
        let build = self.build(submission, choices)?;
        self.grade_build(&submission.to_string_lossy(), &build, choices)
    }

    pub fn builder(&self) -> Builder<'_> {
        Builder {
            sandbox: self.sandbox,
            recipe: &self.suite.recipe,
            provided: &self.options.provided,
        }
    }

    pub fn build(&self, submission: &Path, choices: &Choices) -> Result<Build, GradeError> {
        let (overlay, suite) = (choices.overlay.as_deref(), self.suite.source.folder());
        match Staged::adjusted(submission, overlay, suite, self.sandbox).map_err(Into::into) {
            Ok(staged) => self.build_staged(staged, choices),
            Err(GradeError::Unjudged(why)) => Ok(Build::Unjudged(why)),
            Err(error) => Err(error),
        }
    }

    pub fn build_staged(&self, staged: Staged, choices: &Choices) -> Result<Build, GradeError> {
        let _shared = self.machine.share();
        Ok(self.builder().build(staged, choices.source.as_deref())?)
    }

    pub fn grade_build(
        &self,
        name: &str,
        build: &Build,
        choices: &Choices,
    ) -> Result<Report, GradeError> {
        let (mut report, ok, log) = match build {
            Build::Unjudged(why) => return Ok(self.unjudged(name, why.clone())),
            Build::Failed { reason, log, .. } => (self.not_built(name, reason), false, log),
            Build::Built { program, log } => match self.grade_program(name, program, choices) {
                Err(GradeError::Unjudged(why)) => (self.unjudged(name, why), true, log),
                report => (report?, true, log),
            },
        };
        report.build = BuildResult {
            ok,
            log: log.clone(),
        };
        Ok(report)
    }

    /// Runs one batch case, which need not be the suite's.
    pub fn run_case(&self, program: &Program, case: &Case) -> Result<Attempt, GradeError> {
        self.machine
            .attempt(&self.judge, &Candidate::new(program, None), case)
    }

    /// The report of a submission that has no score.
    pub fn unjudged(&self, name: &str, why: Unjudged) -> Report {
        self.report(name, Outcome::Unjudged(why))
    }

    fn not_built(&self, name: &str, reason: &str) -> Report {
        let reason = text::escape(reason);
        let finding = Finding::new(Verdict::NotBuilt, &reason);
        let results = vec![(Usage::default(), finding); self.rubric.cases.len()];
        let mut report = self.report(name, Outcome::Zeroed(reason));
        score::add_up(&mut report, self.suite, &self.rubric, results);
        report
    }

    fn grade_program(
        &self,
        name: &str,
        program: &Program,
        choices: &Choices,
    ) -> Result<Report, GradeError> {
        let has_scripts = self
            .cases()
            .any(|case| matches!(case.kind, CaseKind::Script(_)));
        let driver = self.options.driver.filter(|_| has_scripts);
        let session = driver.map(|d| {
            d.start(
                self.suite,
                self.sandbox,
                program,
                choices.dialogue.as_deref(),
            )
        });
        let session = session.transpose()?;
        let candidate = Candidate::new(program, session.as_deref());
        let run = schedule::run_all(&self.machine, &self.judge, &candidate, &self.rubric)?;
        let mut report = self.report(
            name,
            run.zeroed.map_or(Outcome::Scored(0.0), Outcome::Zeroed),
        );
        report.wording = run.wording;
        report.warnings.extend(
            session
                .iter()
                .flat_map(|session| session.warnings())
                .map(text::escape),
        );
        score::add_up(&mut report, self.suite, &self.rubric, run.results);
        Ok(report)
    }

    /// A report with no cases yet.
    fn report(&self, name: &str, outcome: Outcome) -> Report {
        Report {
            format: FORMAT,
            gridmark: env!("CARGO_PKG_VERSION").to_owned(),
            suite: text::escape(&self.suite.name),
            title: text::escape(&self.suite.title),
            submission: text::escape(name),
            outcome,
            max_score: self.rubric.max_score,
            seed: self.options.seed,
            strict: self.options.strict,
            isolation: self.sandbox.layers(),
            wording: None,
            build: BuildResult::default(),
            groups: Vec::new(),
            cases: Vec::new(),
            rules: Default::default(),
            unchecked: self.rubric.unchecked.clone(),
            warnings: Vec::new(),
        }
    }
}
