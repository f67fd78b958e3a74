//! System calls that pass gridmark's own seccomp filters.
//!
//! A Linux supervisor installs the filters once, on itself, for every run to inherit. They let a
//! call through if its unused sixth argument is a secret number, which `exec` wipes from a run's
//! memory.

use std::ffi::{CString, c_long};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::sync::LazyLock;

use rustix::fs::{Mode, OFlags, openat};
use rustix::path::Arg;

use super::sys::check;

pub static TOKEN: LazyLock<u64> = LazyLock::new(random);

pub fn random() -> u64 {
    use rand::TryRngCore;
    let random = rand::rngs::OsRng.try_next_u64();
    random.expect("Linux has a source of randomness")
}

/// Makes a system call that the filters would stop.
///
/// # Safety
/// The arguments must be valid for the call.
pub unsafe fn exempt(call: c_long, [a, b, c, d, e]: [usize; 5]) -> io::Result<c_long> {
    // SAFETY: the caller vouches for five arguments, and the kernel ignores the sixth.
    check(unsafe { libc::syscall(call, a, b, c, d, e, *TOKEN) })
}

/// Opens a file, folder or link itself, for neither reading nor writing.
pub fn handle(parent: BorrowedFd, name: impl Arg) -> io::Result<OwnedFd> {
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(openat(parent, name, flags, Mode::empty())?)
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
