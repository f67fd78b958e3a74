//! Says how a run ended.

use crate::sandbox::{Limit, Limits, Status};

/// The words that follow "the program".
pub fn describe(status: Status, limits: &Limits) -> String {
    let mib = |kib: u64| (kib as f64 / 102.4).round() / 10.0;
    match status {
        Status::Exited(code) => format!("exited {code}"),
        Status::Signalled(signal) => format!("crashed with {signal}"),
        Status::Exceeded(Limit::Cpu) => format!("used more than {:?} of CPU time", limits.cpu),
        Status::Exceeded(Limit::Wall) => {
            format!("was still waiting or asleep after {:?}", limits.wall)
        }
        Status::Exceeded(Limit::Memory) => {
            format!("used more than {} MiB of memory", mib(limits.memory_kib))
        }
        Status::Exceeded(Limit::Output) => {
            format!("printed more than {} MiB", mib(limits.output_bytes >> 10))
        }
        Status::Exceeded(Limit::Disk) => format!(
            "wrote more than {} MiB to files",
            mib(limits.disk_bytes >> 10)
        ),
        Status::Exceeded(Limit::Processes) => {
            format!("ran more than {} processes or threads", limits.processes)
        }
    }
}
