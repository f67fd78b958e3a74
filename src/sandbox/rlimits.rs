//! The kernel's resource limits: those that gridmark inherits, and those that it gives a run.

use std::io;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::job::Limits;

pub const OPEN_FILES: u64 = 1024;

/// Lifts the user's soft limits, so that no verdict depends on them. Helpers and runs inherit this.
pub fn raise_soft_limits() {
    use Resource::{As, Cpu, Data, Fsize, Nofile, Nproc};
    for resource in [As, Cpu, Data, Fsize, Nofile, Nproc] {
        let _ = set_soft(resource, u64::MAX);
    }
    // A write past a hard limit on file size then fails with an error, and does not kill gridmark.
    // SAFETY: no handler is installed.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

pub fn hard_limit(resource: Resource) -> u64 {
    getrlimit(resource).maximum.unwrap_or(u64::MAX)
}

/// Sets the limits of the calling process, which is about to become a program.
pub fn apply(limits: &Limits) -> io::Result<()> {
    // The monitor stops a run before this does, unless it is late. A stop signal needs time too.
    let spare_seconds = if limits.stop_signal.is_some() { 4 } else { 2 };
    let seconds = limits.cpu.as_secs().saturating_add(spare_seconds);
    cap(Resource::Cpu, seconds)?;
    cap(Resource::Fsize, limits.disk_bytes.saturating_add(1))?;
    // Unlike 0, a limit of 1 also keeps dumps from a crash reporter such as apport.
    cap(Resource::Core, 1)?;
    // Nearly every program expects the usual stack. A want of more shows only if the run crashes.
    let needed_kib = limits.stack_kib.min(Limits::DEFAULT.stack_kib);
    if hard_limit(Resource::Stack) < needed_kib << 10 {
        return Err(io::Error::other(format!(
            "the hard limit on the stack (ulimit -s) is below {needed_kib} KiB"
        )));
    }
    // Compilers raise their own stack limit, so the hard one stays.
    set_soft(Resource::Stack, limits.stack_kib.saturating_mul(1024))
}

/// Lowers a limit for good, to `value` or to the hard limit if that is less.
pub fn cap(resource: Resource, value: u64) -> io::Result<()> {
    let value = Some(value.min(hard_limit(resource)));
    let limit = Rlimit {
        current: value,
        maximum: value,
    };
    Ok(setrlimit(resource, limit)?)
}

/// Sets a soft limit, to `value` or to the hard limit if that is less.
fn set_soft(resource: Resource, value: u64) -> io::Result<()> {
    let maximum = getrlimit(resource).maximum;
    let current = maximum.into_iter().chain([value]).min();
    let current = current.filter(|&value| value != u64::MAX);
    Ok(setrlimit(resource, Rlimit { current, maximum })?)
}
