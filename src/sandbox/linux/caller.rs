//! Reads the arguments of a system call that seccomp holds, from the calling thread's memory.

use std::ffi::{CStr, CString};
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;

use libc::{AT_EMPTY_PATH, AT_FDCWD, AT_SYMLINK_NOFOLLOW};
use rustix::fs::{Mode, OFlags, open, openat};
use rustix::io::Errno;

/// Two `timespec`s, as the program wrote them.
pub type Times = [u8; 2 * size_of::<libc::timespec>()];

/// The thread whose call is held.
#[derive(Clone, Copy)]
pub struct Caller(pub u32);

const HANDLE: OFlags = OFlags::PATH.union(OFlags::CLOEXEC);

impl Caller {
    fn memory(self) -> io::Result<File> {
        File::open(format!("/proc/{}/mem", self.0))
    }

    pub fn times(self, address: u64) -> io::Result<Option<Times>> {
        if address == 0 {
            return Ok(None);
        }
        let mut times = [0; size_of::<Times>()];
        self.memory()?.read_exact_at(&mut times, address)?;
        Ok(Some(times))
    }

    pub fn descriptor(self, fd: i32) -> io::Result<OwnedFd> {
        let link = match fd {
            AT_FDCWD => format!("/proc/{}/cwd", self.0),
            _ => format!("/proc/{}/fd/{fd}", self.0),
        };
        Ok(open(link, HANDLE, Mode::empty()).map_err(|_| Errno::BADF)?)
    }

    pub fn path(self, address: u64) -> io::Result<CString> {
        let mut buffer = [0; libc::PATH_MAX as usize];
        let length = self.memory()?.read_at(&mut buffer, address)?;
        let path = CStr::from_bytes_until_nul(&buffer[..length]).map_err(|_| Errno::NAMETOOLONG)?;
        Ok(path.to_owned())
    }

    /// The file that the caller means by a folder, the address of a path, and `AT_` flags.
    pub fn file(self, folder: i32, address: u64, flags: i32) -> io::Result<OwnedFd> {
        let path = &self.path(address)?;
        let mut how = HANDLE;
        how.set(OFlags::NOFOLLOW, flags & AT_SYMLINK_NOFOLLOW != 0);
        // The C library uses this form itself, and here it would mean the supervisor.
        if let Some(fd) = path
            .to_str()
            .ok()
            .and_then(|path| path.strip_prefix("/proc/self/fd/")?.parse().ok())
        {
            return self.descriptor(fd);
        }
        match path.to_bytes() {
            [] if flags & AT_EMPTY_PATH != 0 => self.descriptor(folder),
            [b'/', ..] => Ok(open(path, how, Mode::empty())?),
            _ => Ok(openat(self.descriptor(folder)?, path, how, Mode::empty())?),
        }
    }
}
