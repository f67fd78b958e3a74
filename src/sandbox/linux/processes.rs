//! A run's processes: finding them in `/proc`, adding up what they use, and ending them all.
//!
//! A supervisor adopts orphans, so a run's processes are exactly the supervisor's descendants.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;
use std::{fs, thread};

use rustix::fs::{Stat, stat};
use rustix::param::{clock_ticks_per_second, page_size};
use rustix::process::{Pid, getpid};

use crate::sandbox::bypass::exempt;
use crate::sandbox::sys::{Reaped, numbered};

/// A process or a thread, as its `stat` file shows it.
pub struct ProcStat {
    pub id: i32,
    state: u8,
    parent: i32,
    /// Its own, and that of the children that it has waited for.
    cpu_ticks: u64,
    pub threads: u64,
    resident_pages: u64,
}

impl ProcStat {
    fn read(id: i32, folder: &str) -> Option<ProcStat> {
        let stat = fs::read(format!("{folder}/{id}/stat")).ok()?;
        // The name, in brackets, may hold any byte. Fields are numbered as in proc_pid_stat(5).
        let rest = stat.get(memchr::memrchr(b')', &stat)? + 2..)?;
        let fields: Vec<_> = str::from_utf8(rest).ok()?.split(' ').collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        Some(ProcStat {
            id,
            state: *rest.first()?,
            parent: field(4)?.try_into().ok()?,
            cpu_ticks: (14..=17).map(field).sum::<Option<_>>()?,
            threads: field(20)?,
            resident_pages: field(24)?,
        })
    }

    /// Whether it wants a processor or the disk, as opposed to waiting for an event.
    pub fn is_busy(&self) -> bool {
        b"RD".contains(&self.state)
    }

    fn each_thread(&self) -> impl Iterator<Item = ProcStat> + use<> {
        let folder = format!("/proc/{}/task", self.id);
        numbered(&folder).filter_map(move |id| ProcStat::read(id, &folder))
    }

    pub fn cpu(&self) -> Duration {
        Duration::from_millis(self.cpu_ticks * 1000 / clock_ticks_per_second())
    }

    pub fn resident_kib(&self) -> u64 {
        // A process whose first thread has ended shows its memory only through the others.
        let pages = match self.state {
            b'Z' => self.each_thread().map(|thread| thread.resident_pages).max(),
            _ => Some(self.resident_pages),
        };
        pages.unwrap_or(0) * page_size() as u64 / 1024
    }

    /// Resident memory, with each shared page split among those that share it. Slow.
    pub fn proportional_kib(&self) -> u64 {
        let read = || {
            let summary = fs::read_to_string(format!("/proc/{}/smaps_rollup", self.id)).ok()?;
            let line = summary.lines().find_map(|line| line.strip_prefix("Pss:"))?;
            line.split_whitespace().next()?.parse().ok()
        };
        read().unwrap_or_else(|| {
            if self.exists() {
                self.resident_kib()
            } else {
                0
            }
        })
    }

    fn exists(&self) -> bool {
        ProcStat::read(self.id, "/proc").is_some_and(|now| now.resident_kib() > 0)
    }
}

/// The supervisor's descendants, parents first. It stops soon after finding more than `enough`.
pub fn descendants(enough: usize) -> Vec<ProcStat> {
    descendants_of(getpid().as_raw_pid(), enough)
}

pub fn descendants_of(ancestor: i32, enough: usize) -> Vec<ProcStat> {
    static LISTS_CHILDREN: LazyLock<bool> =
        LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
    let read = |id| ProcStat::read(id, "/proc");
    let mut unplaced: Vec<ProcStat> = match *LISTS_CHILDREN {
        true => Vec::new(),
        false => numbered("/proc").filter_map(read).collect(),
    };
    let mut found: Vec<ProcStat> = Vec::new();
    let mut next = Some(ancestor);
    let mut visited = 0;
    while let Some(parent) = next.filter(|_| found.len() <= enough) {
        if *LISTS_CHILDREN {
            found.extend(
                children(parent)
                    .into_iter()
                    .filter_map(read)
                    .take(enough.saturating_add(1)),
            );
        } else {
            found.extend(unplaced.extract_if(.., |task| task.parent == parent));
        }
        next = found.get(visited).map(|task| task.id);
        visited += 1;
    }
    found
}

/// Every thread of `processes`.
pub fn threads(processes: Vec<ProcStat>) -> Vec<ProcStat> {
    let (mut threads, threaded): (Vec<_>, Vec<_>) = processes
        .into_iter()
        .partition(|process| process.threads == 1);
    threads.extend(threaded.iter().flat_map(ProcStat::each_thread));
    threads
}

fn children(parent: i32) -> Vec<i32> {
    let mut children = Vec::new();
    for thread in numbered::<i32>(&format!("/proc/{parent}/task")) {
        let list = fs::read_to_string(format!("/proc/{parent}/task/{thread}/children"));
        let list = list.unwrap_or_default();
        children.extend(list.split(' ').filter_map(|id| id.parse::<i32>().ok()));
    }
    children
}

/// The files that the run has deleted and still holds open.
pub fn deleted_files() -> Vec<Stat> {
    // Standard input is a deleted file too, but it is ours, and lies on no disk.
    let is_ours = |link: &str| {
        fs::read_link(link)
            .is_ok_and(|path| path.as_os_str().as_encoded_bytes().starts_with(b"/memfd:"))
    };
    let mut seen = HashSet::new();
    let mut files = Vec::new();
    for process in descendants(usize::MAX) {
        let folder = format!("/proc/{}/fd", process.id);
        for fd in numbered::<u32>(&folder) {
            let link = format!("{folder}/{fd}");
            if let Ok(file) = stat(&link)
                && file.st_nlink == 0
                && !is_ours(&link)
                && seen.insert((file.st_dev, file.st_ino))
            {
                files.push(file);
            }
        }
    }
    files
}

/// The processes of one run. Dropping it kills them.
pub struct ProcessTree {
    leader: Pid,
    pub reaped: Reaped,
}

impl ProcessTree {
    pub fn new(leader: Pid) -> ProcessTree {
        ProcessTree {
            leader,
            reaped: Reaped::default(),
        }
    }

    /// Accounts for the children that have ended, and says whether any is left.
    pub fn reap(&mut self) -> bool {
        let flags = libc::WNOHANG | libc::__WALL;
        loop {
            let child = self.reaped.wait(-1, flags, self.leader.as_raw_pid());
            if child <= 0 {
                return child == 0;
            }
        }
    }

    /// Signals every process. In a namespace that is one call. Without, the process group holds
    /// them all if seccomp keeps them from leaving it, and the rest are found one by one.
    pub fn signal(&self, signal: i32) {
        if getpid().is_init() {
            return kill(-1, signal);
        }
        kill(-self.leader.as_raw_pid(), signal);
        for process in descendants(usize::MAX) {
            kill(process.id, signal);
        }
    }

    pub fn kill_all(&mut self) {
        while self.reap() {
            self.signal(libc::SIGKILL);
            thread::sleep(Duration::from_micros(200));
        }
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.kill_all();
    }
}

pub fn kill(target: i32, signal: i32) {
    // SAFETY: `kill` takes no pointer. It fails only if the target has already gone.
    let _ = unsafe { exempt(libc::SYS_kill, [target as usize, signal as usize, 0, 0, 0]) };
}
