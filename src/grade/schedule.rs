//! Decides which cases run when.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use rayon::prelude::*;

use super::finding::{Attempt, Finding};
use super::judge::{Candidate, Judge};
use super::memcheck;
use super::report::Verdict;
use super::rubric::{CaseWorth, Rubric};
use crate::run::GradeError;
use crate::sandbox::{Limit, Status, Usage};
use crate::suite::Case;

/// Stop retrying a program's wall time-outs once this many retries have also timed out.
const MOST_FUTILE_RETRIES: usize = 2;

/// Every build and run holds this lock for reading, and a retry for writing, to be alone.
#[derive(Default)]
pub struct Machine(RwLock<()>);

pub struct Results {
    pub results: Vec<(Usage, Finding)>,
    pub zeroed: Option<String>,
    pub wording: Option<String>,
}

impl Machine {
    pub fn share(&self) -> RwLockReadGuard<'_, ()> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// A wall time-out may be the machine's fault, so it is tried once more with nothing beside it.
    pub fn attempt(
        &self,
        judge: &Judge,
        candidate: &Candidate,
        case: &Case,
    ) -> Result<Attempt, GradeError> {
        let timed_out = |attempt: &Attempt| attempt.seen.status == Status::Exceeded(Limit::Wall);
        let shared = self.share();
        let first = judge.attempt(candidate, case)?;
        drop(shared);
        let worth_retrying =
            || candidate.futile_retries.load(Ordering::Relaxed) < MOST_FUTILE_RETRIES;
        if !timed_out(&first) || !worth_retrying() {
            return Ok(first);
        }
        let _alone = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if !worth_retrying() {
            return Ok(first);
        }
        let second = judge.attempt(candidate, case)?;
        candidate
            .futile_retries
            .fetch_add(timed_out(&second).into(), Ordering::Relaxed);
        Ok(second)
    }
}

pub fn run_all(
    machine: &Machine,
    judge: &Judge,
    candidate: &Candidate,
    rubric: &Rubric,
) -> Result<Results, GradeError> {
    let wordings = &judge.suite.wordings;
    let run = |case: &Case| {
        if let Some(skipped) = memcheck::skip(case, candidate.program) {
            return Ok((Usage::default(), vec![skipped; 1 + wordings.len()]));
        }
        let Attempt { seen, findings } = machine.attempt(judge, candidate, case)?;
        Ok::<_, GradeError>((seen.usage, findings))
    };
    let mut probes = BTreeMap::new();
    for (index, worth) in rubric
        .cases
        .iter()
        .enumerate()
        .filter(|(_, worth)| worth.case.probe)
    {
        probes.insert(index, run(worth.case)?);
    }
    if let Some(&first) = probes.keys().next()
        && !probes.values().any(|(_, findings)| findings[0].passed())
    {
        if let Some(why) = probes
            .values()
            .find_map(|(_, findings)| findings[0].doubt.clone())
        {
            return Err(why.into());
        }
        let zeroed = Some(match probes.len() {
            1 => format!("the plain run {} failed", rubric.cases[first].case.name),
            _ => "every plain run failed".to_owned(),
        });
        let skipped = Finding::new(Verdict::Skipped, "the plain run failed");
        let mut results = vec![(Usage::default(), skipped); rubric.cases.len()];
        for (index, (usage, mut findings)) in probes {
            results[index] = (usage, findings.swap_remove(0));
        }
        return Ok(Results {
            results,
            zeroed,
            wording: None,
        });
    }
    let run_once = |(index, worth): (usize, &CaseWorth)| {
        let result = probes
            .get(&index)
            .cloned()
            .map_or_else(|| run(worth.case), Ok)?;
        match &result.1[0].doubt {
            Some(why) if worth.scored => Err(why.clone().into()),
            _ => Ok(result),
        }
    };
    // Gathered before any error is chosen, so that the error is the first in the suite's order.
    let results: Vec<_> = rubric
        .cases
        .par_iter()
        .enumerate()
        .with_max_len(1)
        .map(run_once)
        .collect();
    let results = results
        .into_iter()
        .collect::<Result<Vec<_>, GradeError>>()?;

    let passes = |wording: usize| {
        results
            .iter()
            .filter(|(_, all)| all[wording].passed())
            .count()
    };
    let best = (0..=wordings.len())
        .rev()
        .max_by_key(|&wording| passes(wording))
        .unwrap_or(0);
    Ok(Results {
        results: results
            .into_iter()
            .map(|(usage, mut all)| (usage, all.swap_remove(best)))
            .collect(),
        zeroed: None,
        wording: best
            .checked_sub(1)
            .map(|other| wordings[other].name.clone()),
    })
}
