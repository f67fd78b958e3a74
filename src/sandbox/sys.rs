//! Small POSIX calls that gridmark and both back ends make.

use std::os::fd::BorrowedFd;
use std::str::FromStr;
use std::time::Duration;
use std::{fs, io, mem, ptr};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::observation::Status;
use super::signal::Signal;

/// Turns C's -1 and `errno` into an error.
pub fn check<T: From<i8> + PartialEq>(result: T) -> io::Result<T> {
    if result == T::from(-1) {
        return Err(io::Error::last_os_error());
    }
    Ok(result)
}

/// The entries of a folder whose names are numbers, as are those of processes and descriptors.
pub fn numbered<T: FromStr>(folder: &str) -> impl Iterator<Item = T> + use<T> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
}

/// Waits until one of `fds` can be read or has hung up, and says which.
pub fn wait_for<const N: usize>(
    fds: [Option<BorrowedFd>; N],
    timeout: Option<Duration>,
) -> io::Result<[bool; N]> {
    wait_for_events(fds.map(|fd| Some((fd?, PollFlags::IN))), timeout)
}

/// Waits until one of `fds` is ready in the way that is paired with it, and says which.
pub fn wait_for_events<const N: usize>(
    fds: [Option<(BorrowedFd, PollFlags)>; N],
    timeout: Option<Duration>,
) -> io::Result<[bool; N]> {
    let present = fds.iter().flatten();
    let mut polled: Vec<_> = present.map(|(fd, way)| PollFd::new(fd, *way)).collect();
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    match poll(&mut polled, timeout.as_ref()) {
        Ok(_) | Err(Errno::INTR) => {}
        Err(error) => return Err(error.into()),
    }
    let mut ready = polled.iter().map(|fd| !fd.revents().is_empty());
    Ok(fds.map(|fd| fd.is_some() && ready.next() == Some(true)))
}

/// Blocks every signal, or none.
pub fn block_signals(all: bool) {
    // SAFETY: the set is initialised before it is used.
    unsafe {
        let mut set = mem::zeroed();
        match all {
            true => libc::sigfillset(&mut set),
            false => libc::sigemptyset(&mut set),
        };
        libc::sigprocmask(libc::SIG_SETMASK, &set, ptr::null_mut());
    }
}

/// What the kernel has reported of those of a run's processes that have been waited for.
#[derive(Clone, Copy, Default)]
pub struct Reaped {
    /// How the run's first process ended, once it has.
    pub status: Option<Status>,
    pub cpu: Duration,
    /// Of the largest process.
    pub peak_kib: u64,
}

impl Reaped {
    /// Calls `wait4` and gives its result, having added the child that it reports, if any.
    pub fn wait(&mut self, target: i32, flags: i32, leader: i32) -> i32 {
        const MAXRSS_PER_KIB: u64 = if cfg!(target_vendor = "apple") {
            1024
        } else {
            1
        };
        let mut status = 0;
        // SAFETY: `rusage` is plain numbers, and both pointers are to live locals.
        let (child, usage) = unsafe {
            let mut usage: libc::rusage = mem::zeroed();
            (libc::wait4(target, &mut status, flags, &mut usage), usage)
        };
        // Only a child that has asked to be traced reports a stop.
        if child <= 0 || libc::WIFSTOPPED(status) {
            return child;
        }
        for time in [usage.ru_utime, usage.ru_stime] {
            self.cpu += Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        }
        self.peak_kib = self.peak_kib.max(usage.ru_maxrss as u64 / MAXRSS_PER_KIB);
        if child == leader {
            self.status.get_or_insert(match libc::WIFEXITED(status) {
                true => Status::Exited(libc::WEXITSTATUS(status)),
                false => Status::Signalled(Signal(libc::WTERMSIG(status))),
            });
        }
        child
    }
}
