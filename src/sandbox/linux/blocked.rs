//! Finds out from `/proc` whether a sleeping thread waits to read a given file.

use std::ffi::c_long;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;

use libc::*;
use rustix::fs::Stat;

use super::files::is_same_file;
use super::processes::ProcStat;

const READS: &[c_long] = &[SYS_read, SYS_readv];
const SELECTS: &[c_long] = &[
    #[cfg(target_arch = "x86_64")]
    SYS_select,
    SYS_pselect6,
];
const POLLS: &[c_long] = &[
    #[cfg(target_arch = "x86_64")]
    SYS_poll,
    SYS_ppoll,
];
const EPOLLS: &[c_long] = &[
    #[cfg(target_arch = "x86_64")]
    SYS_epoll_wait,
    SYS_epoll_pwait,
    SYS_epoll_pwait2,
];

/// How many of the descriptors in a `select` or a `poll` are looked at.
const MOST_FDS: u64 = 64;

/// Whether `thread` is blocked until `file` can be read, by whichever descriptor.
pub fn is_reading(thread: &ProcStat, file: &Stat) -> bool {
    let folder = format!("/proc/{}", thread.id);
    let is_file = |fd| {
        rustix::fs::stat(format!("{folder}/fd/{fd}")).is_ok_and(|open| is_same_file(&open, file))
    };
    awaited_fds(&folder).is_some_and(|fds| fds.into_iter().any(is_file))
}

fn awaited_fds(folder: &str) -> Option<Vec<u64>> {
    let call = fs::read_to_string(format!("{folder}/syscall")).ok()?;
    let mut words = call.split(' ');
    let number = words.next()?.parse().ok()?;
    let mut argument = || u64::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok();
    let (first, second) = (argument()?, argument()?);
    let memory = |address: u64, length: u64| {
        let mut bytes = vec![0; length as usize];
        let memory = File::open(format!("{folder}/mem")).ok()?;
        memory.read_exact_at(&mut bytes, address).ok()?;
        Some(bytes)
    };
    if READS.contains(&number) {
        Some(vec![first])
    } else if SELECTS.contains(&number) {
        let set = u64::from_ne_bytes(memory(second, 8)?.try_into().ok()?);
        let fds = 0..first.min(MOST_FDS);
        Some(fds.filter(|fd| set >> fd & 1 == 1).collect())
    } else if POLLS.contains(&number) {
        let entries = memory(first, second.min(MOST_FDS) * size_of::<pollfd>() as u64)?;
        let awaited = |&[a, b, c, d, e, f, _, _]: &[u8; 8]| {
            let (fd, events) = (u32::from_ne_bytes([a, b, c, d]), i16::from_ne_bytes([e, f]));
            (events & (POLLIN | POLLRDNORM) != 0).then_some(fd.into())
        };
        Some(entries.as_chunks().0.iter().filter_map(awaited).collect())
    } else if EPOLLS.contains(&number) {
        let info = fs::read_to_string(format!("{folder}/fdinfo/{first}")).ok()?;
        let awaited = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["tfd:", fd, "events:", events, ..] => {
                let events = u32::from_str_radix(events, 16).ok()?;
                fd.parse().ok().filter(|_| events & EPOLLIN as u32 != 0)
            }
            _ => None,
        };
        Some(info.lines().filter_map(awaited).collect())
    } else {
        None
    }
}
