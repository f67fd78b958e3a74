//! The builds that a failure calls for: the control program, and the submission with sanitizers.
//!
//! Each takes seconds and keeps only one core busy for much of that, so it starts at the first
//! failure that is sure to need it, while the other cases still run.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rayon::Scope;

use super::finding::Finding;
use super::grader::Grader;
use super::judge::{Candidate, Judge};
use super::places;
use super::report::Verdict;
use super::schedule::CaseRun;
use super::score::Judged;
use crate::explain::Explainer;
use crate::run::GradeError;
use crate::sandbox::{Limits, Status};
use crate::suite::Case;

/// Failures are explained only if the deadline is at least this far off.
const TIME_TO_EXPLAIN: Duration = Duration::from_secs(60);

pub struct FollowUp<'a> {
    grader: &'a Grader<'a>,
    judge: &'a Judge<'a>,
    candidate: &'a Candidate<'a>,
    explainer: Explainer<'a>,
    control_started: AtomicBool,
    sanitizers_started: AtomicBool,
}

impl<'a> FollowUp<'a> {
    pub fn new(grader: &'a Grader<'a>, judge: &'a Judge<'a>, candidate: &'a Candidate<'a>) -> Self {
        Self {
            grader,
            judge,
            candidate,
            explainer: Explainer::new(judge.sandbox, candidate.program),
            control_started: AtomicBool::new(false),
            sanitizers_started: AtomicBool::new(false),
        }
    }

    /// Queues the builds that a run needs under every wording. Each takes the place of one job.
    pub fn start_early<'s>(&'s self, scope: &Scope<'s>, case: &Case, run: &CaseRun) {
        // Under a deadline the cases come first, and a program that hangs is next run under short
        // limits, which a compiler should not compete with.
        if self.judge.options.deadline.is_some() || run.timed_out() {
            return;
        }
        let is_first = |started: &AtomicBool| !started.swap(true, Ordering::Relaxed);
        let findings = || run.findings.iter();
        if findings().all(|finding| ended_badly(run, finding)) && is_first(&self.control_started) {
            let limits = case.limits;
            // Only a success is remembered, so `check_machine` meets any error again.
            scope.spawn(move |_| drop(self.run_control(limits)));
        }
        if findings().all(|finding| self.is_worth_a_build(case, finding))
            && places::may_show(case)
            && is_first(&self.sanitizers_started)
        {
            scope.spawn(|_| {
                let _shared = self.judge.share_machine();
                self.explainer.prepare();
            });
        }
    }

    /// A run that ended badly counts only if a known-good program can run under the same limits.
    pub fn check_machine(&self, cases: &[&Case], results: &[Judged]) -> Result<(), GradeError> {
        (cases.iter().zip(results))
            .filter(|(_, judged)| ended_badly(&judged.run, &judged.finding))
            .try_for_each(|(case, _)| self.run_control(case.limits))
    }

    /// Gives failures their places in the source, if any is worth that and there is time.
    pub fn find_places(&self, cases: &[&Case], results: &mut [Judged]) {
        let has_time = (self.judge.options.deadline)
            .is_none_or(|deadline| Instant::now() + TIME_TO_EXPLAIN < deadline);
        let mut judged = cases.iter().zip(&*results);
        if has_time && judged.any(|(case, judged)| self.is_worth_a_build(case, &judged.finding)) {
            places::find(self.judge, self.candidate, &self.explainer, cases, results);
        }
    }

    fn run_control(&self, limits: Limits) -> Result<(), GradeError> {
        if let Some(language) = self.candidate.program.language() {
            let _shared = self.judge.share_machine();
            self.grader.builder().control_run(language, limits)?;
        }
        Ok(())
    }

    fn is_worth_a_build(&self, case: &Case, finding: &Finding) -> bool {
        self.judge.options.explain
            && finding.verdict.is_failure()
            && !finding.kept_in_bounds
            && (self.grader.is_scored(case) || self.grader.rubric.max_score == 0.0)
    }
}

fn ended_badly(run: &CaseRun, finding: &Finding) -> bool {
    let status = run.seen.as_ref().map(|seen| seen.status);
    finding.verdict.is_failure()
        && (status != Some(Status::Exited(0)) || finding.verdict == Verdict::Crash)
}
