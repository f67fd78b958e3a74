//! Takes a submission through its build and its cases.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{PoisonError, RwLock};

use rayon::prelude::*;

use super::{
    BuildResult, FORMAT, Finding, GradeError, Report, Trusted, Unchecked, Verdict, batch, score,
    select, talk,
};
use crate::dialogue::Dialogue;
use crate::sandbox::{Limit, Observation, Sandbox, Status, Usage};
use crate::submission::{Build, Builder, Choices, Program, Provided, Staged, Unjudged};
use crate::suite::{Case, Compare, Standing, Suite, Task};
use crate::text;

/// After this many wall time-outs have held up alone, a program's others are believed at once.
const MOST_FUTILE_RETRIES: usize = 2;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Patterns for the cases to run; none means all but those run on request.
    pub only: Vec<String>,
    pub strict: bool,
    pub seed: u64,
    pub provided: Vec<Provided>,
    /// The suite as it was named on the command line, for commands to paste.
    pub suite_argument: String,
}

/// Grades any number of submissions, from any number of threads. Cases run in the caller's
/// rayon pool.
pub struct Grader<'a> {
    pub suite: &'a Suite,
    pub sandbox: &'a Sandbox,
    pub options: Options,
    selected: Vec<usize>,
    checkers: BTreeMap<String, Trusted<'a>>,
    /// Every build and run holds this for reading, and a retry for writing, to be alone.
    machine: RwLock<()>,
}

/// One submission on its way through the cases.
struct Candidate<'a> {
    program: &'a Program,
    dialogue: Option<Dialogue>,
    futile_retries: AtomicUsize,
}

type Attempt = (Observation, Vec<Finding>);

impl<'a> Grader<'a> {
    /// The selected generated cases must already have been filled in.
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
            selected: select(suite, &options.only)?,
            suite,
            sandbox,
            options,
            checkers,
            machine: RwLock::new(()),
        })
    }

    /// The selected cases, in the suite's order.
    pub fn cases(&self) -> impl Iterator<Item = &'a Case> {
        self.selected.iter().map(|&index| &self.suite.cases[index])
    }

    /// Leaves out the cases that fail a test.
    pub fn retain(&mut self, keep: impl Fn(&Case) -> bool) {
        self.selected
            .retain(|&index| keep(&self.suite.cases[index]));
    }

    pub fn is_scored(&self, case: &Case) -> bool {
        self.suite.is_scored(case, self.options.strict)
    }

    pub(super) fn checker(&self, case: &Case) -> Option<&Trusted<'a>> {
        match &case.compare {
            Compare::Checker(command) => self.checkers.get(command),
            _ => None,
        }
    }

    /// A submission that cannot be judged still has a report. An error is ours or the suite's.
    pub fn grade(&self, submission: &Path, choices: &Choices) -> Result<Report, GradeError> {
        let name = submission.to_string_lossy();
        match self.build(submission, choices) {
            Ok(build) => self.grade_build(&name, &build, choices),
            Err(GradeError::Unjudged(why)) => Ok(self.unjudged(&name, why)),
            Err(error) => Err(error),
        }
    }

    pub fn build(&self, submission: &Path, choices: &Choices) -> Result<Build, GradeError> {
        let (overlay, suite) = (choices.overlay.as_deref(), self.suite.source.folder());
        let staged = Staged::adjusted(submission, overlay, suite, self.sandbox)?;
        self.build_staged(staged, choices)
    }

    pub fn build_staged(&self, staged: Staged, choices: &Choices) -> Result<Build, GradeError> {
        let _shared = self.machine.read().unwrap_or_else(PoisonError::into_inner);
        let builder = Builder {
            sandbox: self.sandbox,
            recipe: &self.suite.recipe,
            provided: &self.options.provided,
        };
        Ok(builder.build(staged, choices.source.as_deref())?)
    }

    pub fn grade_build(
        &self,
        name: &str,
        build: &Build,
        choices: &Choices,
    ) -> Result<Report, GradeError> {
        let mut report = self.blank_report(name);
        let results = match &build.program {
            Ok(program) => self.run_all(program, choices, &mut report),
            Err(reason) => {
                report.zeroed = Some(text::escape(reason));
                Ok(self.all_alike(&Finding::new(Verdict::NotBuilt, text::escape(reason))))
            }
        };
        match results {
            Ok(results) => score::add_up(&mut report, self, results),
            Err(GradeError::Unjudged(why)) => report = self.unjudged(name, why),
            Err(error) => return Err(error),
        }
        report.build = BuildResult {
            ok: build.program.is_ok(),
            log: build.log.clone(),
        };
        Ok(report)
    }

    /// The report of a submission that has no score.
    pub fn unjudged(&self, name: &str, why: Unjudged) -> Report {
        let mut report = self.blank_report(name);
        score::add_up(&mut report, self, self.all_alike(&Finding::pass()));
        Report {
            max_score: report.max_score,
            unjudged: Some(why),
            ..self.blank_report(name)
        }
    }

    fn all_alike(&self, finding: &Finding) -> Vec<(Usage, Finding)> {
        vec![(Usage::default(), finding.clone()); self.selected.len()]
    }

    fn blank_report(&self, name: &str) -> Report {
        let suite = self.suite;
        let stated = suite
            .clauses
            .iter()
            .filter(|clause| clause.standing == Standing::Stated);
        let unchecked = stated.filter_map(|clause| {
            let is_cited = suite
                .cases
                .iter()
                .any(|case| case.clauses.contains(&clause.name));
            let uncited = (!is_cited).then(|| "No case cites it.".to_owned());
            let reason = suite.unchecked.get(&clause.name).cloned().or(uncited)?;
            let clause = clause.name.clone();
            Some(Unchecked { clause, reason })
        });
        Report {
            format: FORMAT,
            gridmark: env!("CARGO_PKG_VERSION").to_owned(),
            suite: text::escape(&suite.name),
            title: text::escape(&suite.title),
            submission: text::escape(name),
            seed: self.options.seed,
            strict: self.options.strict,
            isolation: self.sandbox.layers(),
            unchecked: unchecked.collect(),
            ..Report::default()
        }
    }

    fn run_all(
        &self,
        program: &Program,
        choices: &Choices,
        report: &mut Report,
    ) -> Result<Vec<(Usage, Finding)>, GradeError> {
        let talks = self.cases().any(|case| case.batch().is_none());
        let candidate = Candidate {
            program,
            dialogue: talks
                .then(|| talk::rules(self.suite, program, choices))
                .transpose()?,
            futile_retries: AtomicUsize::new(0),
        };
        let run = |case: &Case| {
            let (seen, findings) = self.run_fairly(&candidate, case)?;
            Ok::<_, GradeError>((seen.usage, findings))
        };
        let cases: Vec<_> = self.cases().collect();
        let mut probes = BTreeMap::new();
        for (index, probe) in cases.iter().enumerate().filter(|(_, case)| case.probe) {
            let (usage, mut findings) = run(probe)?;
            if !findings[0].passed() {
                report.zeroed = Some(format!("the plain run {} failed", probe.name));
                let mut results =
                    self.all_alike(&Finding::new(Verdict::Skipped, "the plain run failed"));
                results[index] = (usage, findings.swap_remove(0));
                return Ok(results);
            }
            probes.insert(index, (usage, findings));
        }
        let run_once = |(index, case): (usize, &&Case)| match probes.get(&index) {
            Some(result) => Ok(result.clone()),
            None => run(case),
        };
        // Gathered before any error is chosen, so that the error is the first in the suite's order.
        let results: Vec<_> = cases
            .par_iter()
            .enumerate()
            .with_max_len(1)
            .map(run_once)
            .collect();
        let results = results.into_iter().collect::<Result<Vec<_>, _>>()?;

        let passes = |wording: usize| {
            results
                .iter()
                .filter(|(_, all)| all[wording].passed())
                .count()
        };
        let wordings = 0..=self.suite.wordings.len();
        let best = wordings
            .rev()
            .max_by_key(|&wording| passes(wording))
            .unwrap_or(0);
        report.wording = best
            .checked_sub(1)
            .map(|other| self.suite.wordings[other].name.clone());
        Ok(results
            .into_iter()
            .map(|(usage, mut all)| (usage, all.swap_remove(best)))
            .collect())
    }

    /// Runs one batch case, which need not be the suite's. It has a finding for each wording.
    pub fn run_case(&self, program: &Program, case: &Case) -> Result<Attempt, GradeError> {
        let candidate = Candidate {
            program,
            dialogue: None,
            futile_retries: AtomicUsize::new(0),
        };
        self.run_fairly(&candidate, case)
    }

    /// A wall time-out may be the machine's fault, so it is tried once more with nothing beside it.
    fn run_fairly(&self, candidate: &Candidate, case: &Case) -> Result<Attempt, GradeError> {
        let timed_out = |(seen, _): &Attempt| seen.status == Status::Exceeded(Limit::Wall);
        let shared = self.machine.read().unwrap_or_else(PoisonError::into_inner);
        let first = self.run_once(candidate, case)?;
        drop(shared);
        let worth_retrying =
            || candidate.futile_retries.load(Ordering::Relaxed) < MOST_FUTILE_RETRIES;
        if !timed_out(&first) || !worth_retrying() {
            return Ok(first);
        }
        let _alone = self.machine.write().unwrap_or_else(PoisonError::into_inner);
        if !worth_retrying() {
            return Ok(first);
        }
        let second = self.run_once(candidate, case)?;
        candidate
            .futile_retries
            .fetch_add(timed_out(&second).into(), Ordering::Relaxed);
        Ok(second)
    }

    fn run_once(&self, candidate: &Candidate, case: &Case) -> Result<Attempt, GradeError> {
        let limits = case.limits;
        match (&case.task, &candidate.dialogue) {
            (Task::Batch(batch), _) => batch::run(self, candidate.program, case, batch, limits),
            (Task::Dialogue(script), Some(rules)) => {
                let (seen, finding) =
                    talk::run(self, candidate.program, rules, case, script, limits)?;
                Ok((seen, vec![finding; 1 + self.suite.wordings.len()]))
            }
            (Task::Dialogue(_), None) => {
                Err(case.place.error("a dialogue cannot be run alone").into())
            }
        }
    }
}
