//! A verdict with its explanation, and the verdicts that follow from how a run ended.

use super::{Failure, Verdict};
use crate::sandbox::{Limit, Limits, Status};

#[derive(Clone, Debug)]
pub struct Finding {
    pub verdict: Verdict,
    pub failure: Failure,
}

impl Finding {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        let failure = Failure {
            message: message.into(),
            ..Failure::default()
        };
        Self { verdict, failure }
    }

    pub fn pass() -> Self {
        Self::new(Verdict::Pass, "")
    }

    pub fn passed(&self) -> bool {
        self.verdict == Verdict::Pass
    }

    /// What is wrong with a run that did not end by itself, whatever it printed.
    pub fn of_status(status: Status, limits: &Limits) -> Option<Self> {
        let mib = |kib: u64| (kib as f64 / 102.4).round() / 10.0;
        let (verdict, what) = match status {
            Status::Exited(_) => return None,
            Status::Signalled(signal) => (Verdict::Crash, format!("crashed with {signal}")),
            Status::Exceeded(Limit::Cpu) => (
                Verdict::TimeLimit,
                format!("used more than {:?} of CPU time", limits.cpu),
            ),
            Status::Exceeded(Limit::Wall) => (
                Verdict::TimeLimit,
                format!("was still waiting or asleep after {:?}", limits.wall),
            ),
            Status::Exceeded(Limit::Memory) => (
                Verdict::MemoryLimit,
                format!("used more than {} MiB of memory", mib(limits.memory_kib)),
            ),
            Status::Exceeded(Limit::Output) => (
                Verdict::OutputLimit,
                format!("printed more than {} MiB", mib(limits.output_bytes >> 10)),
            ),
            Status::Exceeded(Limit::Disk) => (
                Verdict::OutputLimit,
                format!(
                    "wrote more than {} MiB to files",
                    mib(limits.disk_bytes >> 10)
                ),
            ),
            Status::Exceeded(Limit::Processes) => (
                Verdict::Crash,
                format!("ran more than {} processes or threads", limits.processes),
            ),
        };
        Some(Self::new(verdict, format!("the program {what}")))
    }
}
