//! A run's processes: finding them in `/proc`, adding up what they use, and ending them all.
//!
//! A warden adopts orphans, so a run's processes are exactly the warden's descendants.

use std::path::Path;
use std::str::FromStr;
use std::sync::LazyLock;
use std::time::Duration;
use std::{fs, mem, thread};

use rustix::param::{clock_ticks_per_second, page_size};
use rustix::process::{Pid, getpid};

use crate::sandbox::sys::exempt;
use crate::sandbox::{Signal, Status};

/// The entries of a folder of `/proc` whose names are numbers.
pub fn numbered<T: FromStr>(folder: &str) -> impl Iterator<Item = T> + use<T> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
}

/// A process or a thread, as its `stat` file shows it.
pub struct Task {
    pub id: i32,
    state: u8,
    parent: i32,
    /// Its own, and that of the children that it has waited for.
    cpu_ticks: u64,
    pub threads: u64,
    resident_pages: u64,
}

impl Task {
    fn read(id: i32, folder: &str) -> Option<Task> {
        let stat = fs::read(format!("{folder}/{id}/stat")).ok()?;
        // The name, in brackets, may hold any byte. Fields are numbered as in proc_pid_stat(5).
        let rest = stat.get(memchr::memrchr(b')', &stat)? + 2..)?;
        let fields: Vec<_> = str::from_utf8(rest).ok()?.split(' ').collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        Some(Task {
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

    fn each_thread(&self) -> impl Iterator<Item = Task> + use<> {
        let folder = format!("/proc/{}/task", self.id);
        numbered(&folder).filter_map(move |id| Task::read(id, &folder))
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
        Task::read(self.id, "/proc").is_some_and(|now| now.resident_kib() > 0)
    }
}

/// The warden's descendants, parents first. It stops soon after finding more than `enough`.
pub fn descendants(enough: usize) -> Vec<Task> {
    static LISTS_CHILDREN: LazyLock<bool> =
        LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
    let read = |id| Task::read(id, "/proc");
    let mut strangers: Vec<Task> = match *LISTS_CHILDREN {
        true => Vec::new(),
        false => numbered("/proc").filter_map(read).collect(),
    };
    let mut found: Vec<Task> = Vec::new();
    let mut next = Some(getpid().as_raw_pid());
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
            found.extend(strangers.extract_if(.., |task| task.parent == parent));
        }
        next = found.get(visited).map(|task| task.id);
        visited += 1;
    }
    found
}

/// Every thread of `processes`.
pub fn threads(processes: Vec<Task>) -> Vec<Task> {
    let (mut threads, threaded): (Vec<_>, Vec<_>) = processes
        .into_iter()
        .partition(|process| process.threads == 1);
    threads.extend(threaded.iter().flat_map(Task::each_thread));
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

/// The processes of one run. Dropping it kills them.
pub struct Family {
    leader: Pid,
    /// How the leader ended, once it has.
    pub status: Option<Status>,
    /// Of the processes that the warden has waited for.
    pub cpu: Duration,
    /// Of the largest of those.
    pub peak_kib: u64,
}

impl Family {
    pub fn new(leader: Pid) -> Family {
        Family {
            leader,
            status: None,
            cpu: Duration::ZERO,
            peak_kib: 0,
        }
    }

    /// Accounts for the children that have ended, and says whether any is left.
    pub fn reap(&mut self) -> bool {
        loop {
            let mut status = 0;
            // SAFETY: `rusage` is plain numbers, and both pointers are to live locals.
            let (child, usage) = unsafe {
                let mut usage: libc::rusage = mem::zeroed();
                let flags = libc::WNOHANG | libc::__WALL;
                (libc::wait4(-1, &mut status, flags, &mut usage), usage)
            };
            if child <= 0 {
                return child == 0;
            }
            // Only a child that has asked to be traced reports a stop.
            if libc::WIFSTOPPED(status) {
                continue;
            }
            for time in [usage.ru_utime, usage.ru_stime] {
                self.cpu += Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
            }
            self.peak_kib = self.peak_kib.max(usage.ru_maxrss as u64);
            if child == self.leader.as_raw_pid() {
                self.status.get_or_insert(match libc::WIFEXITED(status) {
                    true => Status::Exited(libc::WEXITSTATUS(status)),
                    false => Status::Signalled(Signal(libc::WTERMSIG(status))),
                });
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

    pub fn end(&mut self) {
        while self.reap() {
            self.signal(libc::SIGKILL);
            thread::sleep(Duration::from_micros(200));
        }
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.end();
    }
}

fn kill(target: i32, signal: i32) {
    // SAFETY: `kill` takes no pointer. It fails only if the target has already gone.
    let _ = unsafe { exempt(libc::SYS_kill, [target as usize, signal as usize, 0, 0, 0]) };
}
