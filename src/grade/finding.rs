//! A verdict with its explanation, and the verdicts that follow from how a run ended.

use super::report::{Failure, Verdict};
use crate::run::describe;
use crate::sandbox::{Limit, Limits, Observation, Status};
use crate::submission::Unjudged;

#[derive(Clone, Debug)]
pub struct Finding {
    pub verdict: Verdict,
    pub failure: Failure,
    /// Why nothing is known of the program in this case, where the fault may be ours.
    pub doubt: Option<Unjudged>,
}

/// One run of one case.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub seen: Observation,
    /// One for each wording: the suite's own, then the others.
    pub findings: Vec<Finding>,
}

impl Finding {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        let failure = Failure {
            message: message.into(),
            ..Failure::default()
        };
        Self {
            verdict,
            failure,
            doubt: None,
        }
    }

    pub fn pass() -> Self {
        Self::new(Verdict::Pass, "")
    }

    /// `why` is what the report says if the whole submission is left unjudged for this.
    pub fn not_graded(message: &str, why: Unjudged) -> Self {
        Self {
            doubt: Some(why),
            ..Self::new(Verdict::Skipped, message)
        }
    }

    pub fn passed(&self) -> bool {
        self.verdict == Verdict::Pass
    }

    /// What is wrong with a run that did not end by itself, whatever it printed.
    pub fn of_status(status: Status, limits: &Limits) -> Option<Self> {
        let verdict = match status {
            Status::Exited(_) => return None,
            Status::Signalled(_) | Status::Exceeded(Limit::Processes) => Verdict::Crash,
            Status::Exceeded(Limit::Cpu | Limit::Wall) => Verdict::TimeLimit,
            Status::Exceeded(Limit::Memory) => Verdict::MemoryLimit,
            Status::Exceeded(Limit::Output | Limit::Disk) => Verdict::OutputLimit,
        };
        Some(Self::new(
            verdict,
            format!("the program {}", describe(status, limits)),
        ))
    }
}
