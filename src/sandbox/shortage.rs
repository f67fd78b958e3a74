//! Tells a run that failed because the machine ran short from one that failed by itself. A compiler
//! that cannot fork or write only complains and exits, like one that finds an error.
//!
//! A complaint only prompts a test of the machine, so a program gains nothing by printing one.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::RwLock;
use std::time::Duration;
use std::{fs, thread};

use memchr::memmem;
use rustix::process::Resource;

use super::error::{Context, Result, SandboxError};
use super::job::Limits;
use super::observation::{Limit, Observation, Status};
use super::rlimits::{OPEN_FILES, hard_limit};
use super::signal::Signal;

const NO_PROCESSES: &[&str] = &[
    "Resource temporarily unavailable",
    "Cannot fork",
    "unable to create native thread",
    "can't start new thread",
];
const NO_SPACE: &[&str] = &["No space left on device", "Disk quota exceeded"];
const FILE_TOO_LARGE: &[&str] = &["File size limit exceeded", "File too large"];
const NO_MEMORY: &[&str] = &["memory", "Memory", "alloc"];
/// From the JVM and the sanitizers, which reserve far more addresses than they use.
const NO_ADDRESSES: &[&str] = &["Could not reserve", "Could not allocate", "ulimit -v"];
const NO_STACK: &[&str] = &["Segmentation fault", "stack"];

/// Room for a build: make, a shell, a compiler's passes and a linker's threads, and their files.
const ROOM_PROCESSES: usize = 32;
const ROOM_BYTES: u64 = 64 << 20;

pub struct ShortageCheck {
    scratch_root: PathBuf,
    oom_kills_at_start: Option<u64>,
}

impl ShortageCheck {
    pub fn new(scratch_root: &Path) -> ShortageCheck {
        ShortageCheck {
            scratch_root: scratch_root.to_owned(),
            oom_kills_at_start: oom_kills(),
        }
    }

    /// Fails if the machine may be why the run did.
    pub fn check(&self, run: &Observation, limits: &Limits) -> Result<()> {
        let stopped_by_us =
            run.status == Status::Signalled(Signal::KILL) && !run.killed_from_outside;
        match run.status {
            Status::Exceeded(Limit::Disk) => return check_hard_limits(run, limits),
            Status::Exited(0) | Status::Exceeded(_) => return Ok(()),
            _ if stopped_by_us => return Ok(()),
            _ => check_hard_limits(run, limits)?,
        }
        if (run.killed_from_outside || said(run, &["Killed"]))
            && oom_kills() != self.oom_kills_at_start
        {
            return Err(SandboxError::Machine(
                "this machine ran out of memory and killed a program: lower --jobs".into(),
            ));
        }
        if said(run, NO_PROCESSES) {
            start_threads().cannot("start enough processes on this machine (see ulimit -u)")?;
        }
        if said(run, NO_SPACE) {
            let action = format!(
                "write in {} (set TMPDIR to use another disk)",
                self.scratch_root.display()
            );
            fill_file(&self.scratch_root).cannot(&action)?;
        }
        Ok(())
    }
}

fn said(run: &Observation, phrases: &[&str]) -> bool {
    let is_there = |words: &&str| memmem::find(&run.stderr, words.as_bytes()).is_some();
    phrases.iter().any(is_there)
}

/// Fails if one of the user's hard limits is below what the run was due, and it failed in the way
/// that meeting that limit would cause.
fn check_hard_limits(run: &Observation, limits: &Limits) -> Result<()> {
    let crashed = matches!(run.status, Status::Signalled(_) | Status::Exited(129..));
    let filled_disk = run.status == Status::Exceeded(Limit::Disk);
    let file_too_large = filled_disk
        || run.status == Status::Exited(128 + libc::SIGXFSZ)
        || said(run, FILE_TOO_LARGE);
    // A program may well exit without a word when `malloc` fails.
    let no_memory = !filled_disk && (crashed || run.stderr.is_empty() || said(run, NO_MEMORY));
    let memory_bytes = match said(run, NO_ADDRESSES) {
        true => u64::MAX,
        false => limits.memory_kib.saturating_mul(1024),
    };
    let stack_bytes = limits.stack_kib.saturating_mul(1024);
    let cpu_seconds = limits.cpu.as_secs().saturating_add(1);
    // The kernel's count of time, by which it kills, is coarser than ours.
    let no_time =
        (run.usage.cpu + Duration::from_millis(100)).as_secs() >= hard_limit(Resource::Cpu);
    let no_files = said(run, &["Too many open files"]);
    let no_stack = crashed || said(run, NO_STACK);

    #[rustfmt::skip]
    let suspects = [
        (file_too_large, Resource::Fsize, limits.disk_bytes, "the size of a file (ulimit -f)"),
        (no_time, Resource::Cpu, cpu_seconds, "CPU time (ulimit -t)"),
        (no_files, Resource::Nofile, OPEN_FILES, "open files (ulimit -n)"),
        (no_memory, Resource::As, memory_bytes, "address space (ulimit -v)"),
        (no_memory, Resource::Data, memory_bytes, "data (ulimit -d)"),
        (no_stack, Resource::Stack, stack_bytes, "the stack (ulimit -s)"),
    ];
    for (has_symptom, resource, due, name) in suspects {
        if has_symptom && hard_limit(resource) < due {
            return Err(SandboxError::Machine(format!(
                "a program failed, and this machine's hard limit on {name} is below what it may \
                 need: raise that limit, or use another machine"
            )));
        }
    }
    Ok(())
}

/// How many processes the kernel has killed for want of memory, where it says.
fn oom_kills() -> Option<u64> {
    let counters = fs::read_to_string("/proc/vmstat").ok()?;
    let mut lines = counters.lines();
    lines.find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
}

fn fill_file(folder: &Path) -> io::Result<u64> {
    let mut file = tempfile::tempfile_in(folder)?;
    io::copy(&mut io::repeat(1).take(ROOM_BYTES), &mut file)
}

/// Every limit on processes counts threads too.
fn start_threads() -> io::Result<()> {
    let gate = RwLock::new(());
    thread::scope(|scope| {
        let _shut = gate.write();
        (0..ROOM_PROCESSES).try_for_each(|_| {
            let waiter = thread::Builder::new().spawn_scoped(scope, || drop(gate.read()));
            waiter.map(drop)
        })
    })
}
