//! Decides which cases run when, and for how long.
//!
//! A program that hangs on every case should not get every case's whole limit. So a few cases go
//! first, and if one of them times out, the rest run under a short limit. Those that do not finish
//! then get their whole limit, in a fixed order, until several in a row have used all of it. The
//! order depends on the suite alone, so the number of jobs never changes a score.

use std::time::{Duration, Instant};

use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::finding::{Attempt, Finding};
use super::judge::{Candidate, Judge};
use super::memcheck;
use super::report::Verdict;
use crate::run::GradeError;
use crate::sandbox::{Limit, Limits, Observation, Status};
use crate::suite::Case;

/// How many cases go first. A program that times out on none of them is never cut short.
const PILOTS: usize = 3;
/// How many time-outs in a row cut a program short, if it has finished no case.
const STREAK: usize = 5;
/// The streak must be one longer for each so many cases that finished within the short limit,
/// and a whole `STREAK` longer for each that needed more, since that program is merely slow.
const QUICK_CASES_A_TIMEOUT: usize = 4;
/// The short limit is this part of the whole, and at least `SHORTEST`.
const SHORT_SHARE: u32 = 100;
const SHORTEST: Duration = Duration::from_millis(40);
/// How much of the end of each stream is kept, to explain a failure.
const KEPT_BYTES: usize = 128 << 10;

/// What came of one case.
#[derive(Clone)]
pub struct CaseRun {
    /// `None` for a case that did not run.
    pub seen: Option<Observation>,
    /// One for each wording.
    pub findings: Vec<Finding>,
    /// The same for two runs with the same output.
    pub digest: [u8; 32],
    pub cut_short: bool,
}

/// Hears of each run under a case's whole limits. It hears of the plain runs only once they have
/// let grading go on.
type OnRun<'a> = &'a (dyn Fn(&Case, &CaseRun) + Sync);

pub struct Schedule<'a> {
    judge: &'a Judge<'a>,
    candidate: &'a Candidate<'a>,
    cases: &'a [&'a Case],
    on_run: OnRun<'a>,
    runs: Vec<Option<CaseRun>>,
}

impl<'a> Schedule<'a> {
    pub fn new(
        judge: &'a Judge<'a>,
        candidate: &'a Candidate<'a>,
        cases: &'a [&'a Case],
        on_run: OnRun<'a>,
    ) -> Self {
        Self {
            judge,
            candidate,
            cases,
            on_run,
            runs: vec![None; cases.len()],
        }
    }

    /// Runs the plain runs in order. If there are some and none passes, it says why nothing else
    /// need run.
    pub fn run_plain(&mut self) -> Result<Option<String>, GradeError> {
        let plain: Vec<_> = (0..self.cases.len())
            .filter(|&index| self.cases[index].probe)
            .collect();
        for &index in &plain {
            self.run_in_full(&[index])?;
        }
        let findings = || self.runs.iter().flatten().map(|run| &run.findings[0]);
        if plain.is_empty() || findings().any(|finding| finding.passed() || finding.is_unreached())
        {
            return Ok(None);
        }
        if let Some(why) = findings().find_map(Finding::doubt) {
            return Err(why.clone().into());
        }
        Ok(Some(match plain[..] {
            [only] => format!("the plain run {} failed", self.cases[only].name),
            _ => "every plain run failed".to_owned(),
        }))
    }

    pub fn run_rest(&mut self) -> Result<(), GradeError> {
        for (case, run) in self.cases.iter().zip(&self.runs) {
            run.iter().for_each(|run| (self.on_run)(case, run));
        }
        let options = &self.judge.options;
        let is_batch =
            |&index: &usize| self.cases[index].batch().is_some() && !self.cases[index].memcheck;
        let order = spread(self.cases, self.pending().into_iter().filter(is_batch));
        if !options.full_limits && order.len() > STREAK {
            let (pilots, rest) = order.split_at(PILOTS);
            self.run_in_full(pilots)?;
            if pilots.iter().any(|&index| self.timed_out(index)) {
                self.cut_short_if_hanging(pilots, rest)?;
            } else if options.deadline.is_some() {
                // The quick cases go first, in case the slow ones use up the time.
                self.run_briefly(rest)?;
            }
        }
        self.run_in_full(&self.pending())
    }

    /// One run for each case. `skipped` is why a case that has not run did not.
    pub fn finish(self, skipped: &str) -> Vec<CaseRun> {
        let judge = self.judge;
        let not_run = || CaseRun::not_run(judge, Finding::new(Verdict::Skipped, skipped));
        self.runs
            .into_iter()
            .map(|run| run.unwrap_or_else(not_run))
            .collect()
    }

    fn cut_short_if_hanging(&mut self, pilots: &[usize], rest: &[usize]) -> Result<(), GradeError> {
        let unfinished = self.run_briefly(rest)?;
        let quick = rest.len() - unfinished.len()
            + pilots
                .iter()
                .filter(|&&index| !self.timed_out(index))
                .count();
        let mut needed = STREAK + quick / QUICK_CASES_A_TIMEOUT;
        let mut streak = pilots
            .iter()
            .rev()
            .take_while(|&&index| self.timed_out(index))
            .count();
        let mut queue = smallest_in_turn(unfinished).into_iter();
        while streak < needed && queue.len() > 0 {
            let next: Vec<_> = queue
                .by_ref()
                .take(needed - streak)
                .map(|(index, _)| index)
                .collect();
            self.run_in_full(&next)?;
            for index in next {
                (streak, needed) = if self.timed_out(index) {
                    (streak + 1, needed)
                } else {
                    (0, needed + STREAK)
                };
            }
        }
        if queue.len() == 0 {
            return Ok(());
        }
        for (index, mut run) in queue {
            let limit = short(self.cases[index].limits).cpu;
            for finding in &mut run.findings {
                finding.failure.message = format!(
                    "the program was cut short after {limit:?}, as {streak} cases in a row had used all their time"
                );
            }
            self.runs[index] = Some(CaseRun {
                cut_short: true,
                ..run
            });
        }
        for index in self
            .pending()
            .into_iter()
            .filter(|&index| self.cases[index].memcheck)
        {
            let skipped = Finding::new(
                Verdict::Skipped,
                "valgrind is not run on a program that hangs",
            );
            self.runs[index] = Some(CaseRun::not_run(self.judge, skipped));
        }
        Ok(())
    }

    /// Runs cases under the short limit, and returns those that did not finish within it.
    fn run_briefly(&mut self, indices: &[usize]) -> Result<Vec<(usize, CaseRun)>, GradeError> {
        let runs = self.run_each(indices, |case| self.run_within(case, short(case.limits)))?;
        let mut unfinished = Vec::new();
        for (&index, run) in indices.iter().zip(runs) {
            match run.timed_out() {
                true => unfinished.push((index, run)),
                false => self.runs[index] = Some(run),
            }
        }
        Ok(unfinished)
    }

    fn run_in_full(&mut self, indices: &[usize]) -> Result<(), GradeError> {
        let runs = self.run_each(indices, |case| {
            if let Some(skipped) = memcheck::skip(case, self.candidate.program) {
                return Ok(CaseRun::not_run(self.judge, skipped));
            }
            // Near the deadline there is no room for a retry, and perhaps none for the whole limit.
            let Some(left) = self.time_left().filter(|&left| left < 2 * case.limits.wall) else {
                let run = self.judge.attempt_fairly(self.candidate, case)?.into();
                if !case.probe {
                    (self.on_run)(case, &run);
                }
                return Ok(run);
            };
            let limits = Limits {
                cpu: case.limits.cpu.min(left),
                wall: case.limits.wall.min(left),
                ..case.limits
            };
            let run = self.run_within(case, limits)?;
            let ran_out = match run.seen.as_ref().map(|seen| seen.status) {
                Some(Status::Exceeded(Limit::Cpu)) => limits.cpu < case.limits.cpu,
                Some(Status::Exceeded(Limit::Wall)) => limits.wall < case.limits.wall,
                _ => false,
            };
            Ok(if ran_out {
                CaseRun::not_run(self.judge, Finding::unreached())
            } else {
                run
            })
        })?;
        for (&index, run) in indices.iter().zip(runs) {
            self.runs[index] = Some(run);
        }
        Ok(())
    }

    fn run_within(&self, case: &Case, limits: Limits) -> Result<CaseRun, GradeError> {
        if self.time_left().is_some_and(|left| left < SHORTEST) {
            return Ok(CaseRun::not_run(self.judge, Finding::unreached()));
        }
        Ok(self
            .judge
            .attempt(self.candidate, self.candidate.program, case, limits)?
            .into())
    }

    fn run_each(
        &self,
        indices: &[usize],
        run: impl Fn(&Case) -> Result<CaseRun, GradeError> + Sync,
    ) -> Result<Vec<CaseRun>, GradeError> {
        // Gathered before any error is chosen, so that the error is the same from run to run.
        let runs: Vec<_> = indices
            .par_iter()
            .with_max_len(1)
            .map(|&index| run(self.cases[index]))
            .collect();
        runs.into_iter().collect()
    }

    fn time_left(&self) -> Option<Duration> {
        Some(
            self.judge
                .options
                .deadline?
                .saturating_duration_since(Instant::now()),
        )
    }

    fn pending(&self) -> Vec<usize> {
        (0..self.runs.len())
            .filter(|&index| self.runs[index].is_none())
            .collect()
    }

    fn timed_out(&self, index: usize) -> bool {
        self.runs[index].as_ref().is_some_and(CaseRun::timed_out)
    }
}

impl CaseRun {
    pub fn not_run(judge: &Judge, finding: Finding) -> Self {
        Self {
            seen: None,
            findings: vec![finding; 1 + judge.suite.wordings.len()],
            digest: [0; 32],
            cut_short: false,
        }
    }

    pub fn timed_out(&self) -> bool {
        self.findings[0].verdict == Verdict::TimeLimit
    }
}

impl From<Attempt> for CaseRun {
    fn from(Attempt { mut seen, findings }: Attempt) -> Self {
        let has_failed = !findings.iter().all(Finding::passed);
        let digest = if has_failed {
            Sha256::digest(&seen.stdout).into()
        } else {
            [0; 32]
        };
        for stream in [&mut seen.stdout, &mut seen.stderr] {
            if stream.len() > KEPT_BYTES {
                *stream = stream.split_off(stream.len() - KEPT_BYTES);
            }
        }
        Self {
            seen: Some(seen),
            findings,
            digest,
            cut_short: false,
        }
    }
}

fn short(limits: Limits) -> Limits {
    let part = |whole: Duration| (whole / SHORT_SHARE).max(SHORTEST).min(whole);
    Limits {
        cpu: part(limits.cpu),
        wall: part(limits.wall),
        ..limits
    }
}

/// One case of each group in turn. Neighbours are often alike, so each group is shuffled by name.
fn spread(cases: &[&Case], indices: impl Iterator<Item = usize>) -> Vec<usize> {
    let shuffled = |index: usize| Sha256::digest(&cases[index].name).to_vec();
    let mut order: Vec<_> = indices.collect();
    order.sort_by_cached_key(|&index| (cases[index].group, shuffled(index)));
    let groups = order.chunk_by(|&a, &b| cases[a].group == cases[b].group);
    let mut turns: Vec<_> = groups
        .flat_map(|group| group.iter().copied().enumerate())
        .collect();
    turns.sort_by_cached_key(|&(turn, index)| (turn, shuffled(index)));
    turns.into_iter().map(|(_, index)| index).collect()
}

/// Gives every other turn to the smallest input that is left, which a slow program is the
/// likeliest to finish.
fn smallest_in_turn(runs: Vec<(usize, CaseRun)>) -> Vec<(usize, CaseRun)> {
    let mut by_size: Vec<_> = (0..runs.len()).collect();
    by_size.sort_by_key(|&place| runs[place].1.findings[0].failure.input_bytes);
    let mut runs: Vec<_> = runs.into_iter().map(Some).collect();
    let turns = by_size
        .into_iter()
        .enumerate()
        .flat_map(|(next, smallest)| [smallest, next]);
    turns.filter_map(|place| runs[place].take()).collect()
}
