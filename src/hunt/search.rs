//! Tries generated inputs on a program until one fails, then makes that one as small as it can.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::generator::Input;
use super::oracle::{Answered, Oracle, derive_seed};
use crate::grade::{Attempt, Finding, GradeError, Grader, Verdict};
use crate::submission::Program;
use crate::suite::{Batch, Case, Text, Wording};

const LONGEST_SHRINK: Duration = Duration::from_secs(20);
/// While searching, a run gets this part of the time limit. A time-out is confirmed in full.
const TIME_SHARE: u32 = 5;

pub struct Hunt {
    pub tried: u64,
    /// How long it took to find the first difference, or to give up.
    pub searched: Duration,
    pub found: Option<Found>,
}

pub struct Found {
    /// The input and the reference's answer, as a case that could join the suite.
    pub case: Case,
    pub input: Input,
    /// The reference's answer, in the wording that the program uses.
    pub expected: Vec<u8>,
    pub actual: Vec<u8>,
    pub finding: Finding,
}

pub struct Hunter<'a> {
    pub grader: &'a Grader<'a>,
    pub oracle: &'a Oracle<'a>,
    pub program: &'a Program,
}

impl Hunter<'_> {
    /// The same seed tries the same inputs in the same order, with any number of threads.
    pub fn hunt(&self, seed: u64, time: Duration) -> Result<Hunt, GradeError> {
        let (started, templates) = (Instant::now(), self.templates());
        let round = 4 * rayon::current_num_threads() as u64;
        let try_input = |number: u64| {
            let template = &templates[number as usize % templates.len()];
            let answered = self
                .oracle
                .generate(template, derive_seed(seed, &number.to_le_bytes()))?;
            let verdict = match self.fails(template, &answered, TIME_SHARE)? {
                Some(found) if found.finding.verdict == Verdict::TimeLimit => {
                    self.fails(template, &answered, 1)?
                }
                other => other,
            };
            Ok::<_, GradeError>(verdict.map(|found| (number, template, answered, found)))
        };
        let mut tried = 0;
        while tried == 0 || started.elapsed() < time {
            let numbers = (tried..tried + round).into_par_iter();
            let first = numbers.find_map_first(|number| try_input(number).transpose());
            if let Some((number, template, answered, found)) = first.transpose()? {
                return Ok(Hunt {
                    tried: number + 1,
                    searched: started.elapsed(),
                    found: Some(self.shrink(template, answered, found)?),
                });
            }
            tried += round;
        }
        Ok(Hunt {
            tried,
            searched: started.elapsed(),
            found: None,
        })
    }

    /// The suite's fresh cases that cite only stated clauses. Each says how to make and judge one
    /// kind of input.
    fn templates(&self) -> Vec<Case> {
        let suite = self.grader.suite;
        let is_fair = |case: &&Case| case.is_fresh() && suite.is_stated(case) && !case.memcheck;
        let fresh: Vec<_> = self.grader.cases().filter(is_fair).cloned().collect();
        if fresh.is_empty() {
            return vec![Case::plain(suite, "hunt".to_owned(), Batch::default())];
        }
        fresh
    }

    fn shrink(
        &self,
        template: &Case,
        mut answered: Answered,
        first: Found,
    ) -> Result<Found, GradeError> {
        let started = Instant::now();
        let (hasher, mut seen) = (RandomState::new(), HashSet::new());
        let mut smallest = None;
        'smaller: loop {
            for input in self.oracle.simpler(&answered.input) {
                if started.elapsed() > LONGEST_SHRINK {
                    break;
                }
                if !seen.insert(hasher.hash_one(&input)) {
                    continue;
                }
                // Another verdict is likely another fault, or an input that is no longer valid.
                if let Some(candidate) = self.oracle.answer_like(template, input, &answered)?
                    && let Some(found) = self.fails(template, &candidate, TIME_SHARE)?
                    && found.finding.verdict == first.finding.verdict
                {
                    (answered, smallest) = (candidate, Some(found));
                    continue 'smaller;
                }
            }
            break;
        }
        if first.finding.verdict == Verdict::TimeLimit && smallest.is_some() {
            smallest = self.fails(template, &answered, 1)?;
        }
        let mut found = smallest.unwrap_or(first);
        let mut clauses = self.oracle.clauses(&found.input);
        clauses.retain(|name| self.grader.suite.clause(name).is_some());
        if !clauses.is_empty() {
            found.case.clauses = clauses.into_iter().map(Into::into).collect();
        }
        Ok(found)
    }

    /// What is wrong with the program's answer, if it is wrong under every wording.
    fn fails(
        &self,
        template: &Case,
        answered: &Answered,
        time_share: u32,
    ) -> Result<Option<Found>, GradeError> {
        let mut case = answered.clone().into_case(template);
        case.limits.cpu /= time_share;
        case.limits.wall /= time_share;
        let Attempt { seen, findings } = self.grader.run_case(self.program, &case)?;
        if findings.iter().any(Finding::passed) {
            return Ok(None);
        }
        let own = Wording::default();
        let wordings = [&own].into_iter().chain(&self.grader.suite.wordings);
        let readings = wordings
            .map(|wording| wording.apply(&answered.stdout))
            .zip(findings);
        let agreement = |expected: &[u8]| {
            expected
                .iter()
                .zip(&seen.stdout)
                .take_while(|(a, b)| a == b)
                .count()
        };
        let nearest = readings.min_by_key(|(expected, _)| std::cmp::Reverse(agreement(expected)));
        Ok(nearest.map(|(expected, finding)| Found {
            case,
            input: answered.input.clone(),
            expected,
            actual: seen.stdout,
            finding,
        }))
    }
}

impl Found {
    /// The reference's own answer.
    pub fn answer(&self) -> &[u8] {
        match self.case.batch().and_then(|batch| batch.answer.text()) {
            Some(Text::Inline(bytes)) => bytes,
            _ => &[],
        }
    }
}
