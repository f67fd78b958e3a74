//! Small system calls that both gridmark and its wardens make.

use std::ffi::{CString, c_long};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::sync::LazyLock;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio};
use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};
use rustix::termios::{OptionalActions, Winsize, tcgetattr, tcsetattr, tcsetwinsize};

/// A warden installs its seccomp filters once, on itself, for every run to inherit. They let a call
/// through if its unused sixth argument is this number, which `exec` wipes from a run's memory.
pub static PASSWORD: LazyLock<u64> = LazyLock::new(random);

pub fn random() -> u64 {
    use rand::TryRngCore;
    let random = rand::rngs::OsRng.try_next_u64();
    random.expect("Linux has a source of randomness")
}

/// Makes a system call that a warden's filters would stop.
///
/// # Safety
/// The arguments must be valid for the call.
pub unsafe fn exempt(call: c_long, [a, b, c, d, e]: [usize; 5]) -> io::Result<c_long> {
    // SAFETY: the caller vouches for five arguments, and the kernel ignores the sixth.
    check(unsafe { libc::syscall(call, a, b, c, d, e, *PASSWORD) })
}

/// Turns C's -1 and `errno` into an error.
pub fn check<T: From<i8> + PartialEq>(result: T) -> io::Result<T> {
    if result == T::from(-1) {
        return Err(io::Error::last_os_error());
    }
    Ok(result)
}

/// A path to the very file that is open as `fd`, even with `O_PATH`, whatever has been renamed.
pub fn path_of(fd: impl AsFd) -> String {
    format!("/proc/self/fd/{}", fd.as_fd().as_raw_fd())
}

pub fn change_mode(fd: impl AsFd, mode: u32) -> io::Result<()> {
    let path = CString::new(path_of(&fd))?;
    let args = [
        libc::AT_FDCWD as usize,
        path.as_ptr() as usize,
        mode as usize,
        0,
        0,
    ];
    // SAFETY: `path` is a C string that outlives the call.
    unsafe { exempt(libc::SYS_fchmodat, args) }.map(drop)
}

pub fn change_owner(fd: impl AsFd, uid: u32, gid: u32) -> io::Result<()> {
    let args = [
        fd.as_fd().as_raw_fd() as usize,
        c"".as_ptr() as usize,
        uid as usize,
        gid as usize,
        libc::AT_EMPTY_PATH as usize,
    ];
    // SAFETY: the only pointer is to a static C string.
    unsafe { exempt(libc::SYS_fchownat, args) }.map(drop)
}

/// Waits until one of `fds` can be read or has hung up, and says which.
pub fn wait_for<const N: usize>(
    fds: [Option<BorrowedFd>; N],
    timeout: Option<Duration>,
) -> io::Result<[bool; N]> {
    let present = fds.iter().flatten();
    let mut polled: Vec<_> = present.map(|fd| PollFd::new(fd, PollFlags::IN)).collect();
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    match poll(&mut polled, timeout.as_ref()) {
        Ok(_) | Err(Errno::INTR) => {}
        Err(error) => return Err(error.into()),
    }
    let mut ready = polled.iter().map(|fd| !fd.revents().is_empty());
    Ok(fds.map(|fd| fd.is_some() && ready.next() == Some(true)))
}

/// A pseudo-terminal that passes bytes as they are: no echo, no line editing, no CRLF.
pub struct Terminal {
    /// Never blocks.
    pub ours: OwnedFd,
    pub theirs: OwnedFd,
}

impl Terminal {
    pub const FLAGS: OpenptFlags = OpenptFlags::RDWR
        .union(OpenptFlags::NOCTTY)
        .union(OpenptFlags::CLOEXEC);

    pub fn open() -> io::Result<Terminal> {
        let ours = openpt(Self::FLAGS)?;
        unlockpt(&ours)?;
        ioctl_fionbio(&ours, true)?;
        let theirs = ioctl_tiocgptpeer(&ours, Self::FLAGS)?;
        let mut settings = tcgetattr(&theirs)?;
        settings.make_raw();
        tcsetattr(&theirs, OptionalActions::Now, &settings)?;
        let size = Winsize {
            ws_row: 50,
            ws_col: 120,
            ws_xpixel: 0,
            ws_ypixel: 0,
        };
        tcsetwinsize(&theirs, size)?;
        Ok(Terminal { ours, theirs })
    }
}
