//! Starts gridmark's helper processes, which are copies of its own executable under other names.

use std::os::fd::RawFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, io};

use super::sys::{block_signals, numbered};

// Without "gridmark" in them, so that killing gridmark by name leaves them to clean up.
pub const SUPERVISOR: &str = "gm-supervisor";
pub const CLEANER: &str = "gm-cleaner";

const LINUX: bool = cfg!(target_os = "linux");

/// On Linux this path works even if the file's folder is closed or gone.
pub fn own_executable() -> io::Result<PathBuf> {
    match LINUX {
        true => Ok("/proc/self/exe".into()),
        false => env::current_exe(),
    }
}

pub fn command(name: &str) -> io::Result<Command> {
    let mut command = Command::new(own_executable()?);
    command.arg0(name).current_dir("/").stderr(Stdio::null());
    Ok(command)
}

/// Rids a new helper of what it inherited: signal settings and stray descriptors.
pub fn detach() {
    const LAST_SIGNAL: i32 = 64;
    block_signals(true);
    for signal in 1..=LAST_SIGNAL {
        // SAFETY: no handler is installed.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    let open: Vec<RawFd> = numbered(if LINUX { "/proc/self/fd" } else { "/dev/fd" }).collect();
    for fd in open.into_iter().filter(|&fd| fd > libc::STDERR_FILENO) {
        // SAFETY: this early, nothing in the process owns a descriptor.
        unsafe { libc::close(fd) };
    }
    // Linux would otherwise list the process as "exe".
    #[cfg(target_os = "linux")]
    if let Some(Ok(name)) = env::args().next().map(std::ffi::CString::new) {
        let _ = rustix::thread::set_name(&name);
    }
}
