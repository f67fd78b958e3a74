//! Makes a supervisor the first process of a PID namespace, with a `/proc` that shows nothing else.
//!
//! The kernel then kills every process of a run if the supervisor dies, however it dies.

use std::{fs, io, process};

use rustix::mount::{MountFlags, MountPropagationFlags, mount, mount_change};
use rustix::process::{Pid, WaitOptions, getegid, geteuid, waitpid};
use rustix::thread::{UnshareFlags, unshare_unsafe};

use crate::sandbox::sys::check;

/// Returns in a child, inside the namespaces. The caller stays outside until that child ends.
pub fn enter() -> io::Result<()> {
    let (uid, gid) = (geteuid(), getegid());
    let mut kinds = UnshareFlags::NEWPID | UnshareFlags::NEWNS;
    // Root needs no user namespace, and in one it could not become another user.
    kinds.set(UnshareFlags::NEWUSER, !uid.is_root());
    // SAFETY: the descriptor table is not among what is unshared.
    unsafe { unshare_unsafe(kinds) }?;
    if !uid.is_root() {
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{uid} {uid} 1"))?;
        fs::write("/proc/self/gid_map", format!("{gid} {gid} 1"))?;
    }
    // SAFETY: a supervisor has one thread, so its child may do all that it could.
    if let Some(child) = Pid::from_raw(check(unsafe { libc::fork() })?) {
        let _ = waitpid(Some(child), WaitOptions::empty());
        process::exit(0);
    }

    mount_change(
        "/",
        MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC,
    )?;
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    Ok(mount("proc", "/proc", "proc", flags, None)?)
}
