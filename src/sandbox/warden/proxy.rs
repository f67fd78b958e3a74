//! Decides the calls that a filter cannot, because they are right inside a run and wrong outside.
//!
//! A linker must `chmod` its output, and `abort` must signal its own process. The kernel holds
//! such a call and asks the warden. A file is opened here, checked here and changed here, so the
//! program gains nothing by swapping a path or a link after the check.
//!
//! The warden is under the same filter, so it makes these calls through `exempt`: otherwise it would
//! wait for its own answer.

use std::ffi::{CStr, CString, c_long};
use std::fs::{self, File};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::{io, mem, ptr};

use libc::{AT_EMPTY_PATH, AT_FDCWD, AT_SYMLINK_NOFOLLOW, seccomp_notif, seccomp_notif_resp};
use rustix::fs::{Mode, OFlags, open, openat};
use rustix::io::Errno;
use rustix::process::{Pid, getpgid};

use super::syscalls::{OPENS, SIGNALS};
use crate::sandbox::sys::{change_mode, exempt, path_of};

pub struct Proxy<'a> {
    pub listener: BorrowedFd<'a>,
    pub scratch: &'a Path,
    /// The run's process group.
    pub group: Pid,
}

impl Proxy<'_> {
    /// Answers one held call. The caller may have been killed meanwhile, and then needs no answer.
    pub fn answer(&self) {
        // SAFETY: the structure is plain numbers, and the kernel wants it zeroed.
        let mut call: seccomp_notif = unsafe { mem::zeroed() };
        // SAFETY: this request fills in that structure.
        if unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) }.is_err() {
            return;
        }
        let mut response = seccomp_notif_resp {
            id: call.id,
            val: 0,
            error: 0,
            flags: 0,
        };
        let (number, args) = (c_long::from(call.data.nr), call.data.args);
        let outcome = if SIGNALS.contains(&number) {
            // The target is in a register, which cannot change, so the kernel may carry on.
            let allowed = self.check_target(args[0] as i32);
            allowed.map(|()| response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32)
        } else if let Some(&(_, flags)) = OPENS.iter().find(|(open, _)| *open == number) {
            let given = self.give_unnamed_file(call.id, args[usize::from(flags)] as u32);
            given.map(|fd| response.val = fd)
        } else {
            self.change_file(Caller(call.pid), number, args)
        };
        if let Err(error) = outcome {
            response.error = -error.raw_os_error().unwrap_or(libc::EFAULT);
        }
        // SAFETY: this request reads that structure.
        let _ = unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response) };
    }

    /// # Safety
    /// `T` must be the structure that `request` takes.
    unsafe fn control<T>(&self, request: libc::Ioctl, data: &mut T) -> io::Result<c_long> {
        let args = [
            self.listener.as_raw_fd() as usize,
            request as usize,
            ptr::from_mut(data) as usize,
            0,
            0,
        ];
        // SAFETY: the caller vouches for the structure.
        unsafe { exempt(libc::SYS_ioctl, args) }
    }

    fn check_target(&self, target: i32) -> io::Result<()> {
        let inside = match target {
            0 => true,
            ..0 => target == -self.group.as_raw_pid(),
            1.. => getpgid(Pid::from_raw(target))? == self.group,
        };
        inside.then_some(()).ok_or(Errno::PERM.into())
    }

    /// C's `tmpfile` asks for an unnamed file in `/tmp` whatever `TMPDIR` says. It gets one in the
    /// scratch folder instead. Gives the number that the file has in the caller.
    fn give_unnamed_file(&self, call: u64, flags: u32) -> io::Result<c_long> {
        let asked = OFlags::from_bits_retain(flags);
        let passed_on = asked & (OFlags::ACCMODE | OFlags::APPEND | OFlags::EXCL);
        let how = passed_on | OFlags::TMPFILE | OFlags::CLOEXEC;
        let folder = CString::new(self.scratch.as_os_str().as_encoded_bytes())?;
        let args = [
            AT_FDCWD as usize,
            folder.as_ptr() as usize,
            how.bits() as usize,
            0o600,
            0,
        ];
        // SAFETY: `folder` outlives the call, whose result is a new descriptor.
        let file = unsafe { OwnedFd::from_raw_fd(exempt(libc::SYS_openat, args)? as RawFd) };
        let mut gift = libc::seccomp_notif_addfd {
            id: call,
            flags: 0,
            srcfd: file.as_raw_fd() as u32,
            newfd: 0,
            newfd_flags: (asked & OFlags::CLOEXEC).bits(),
        };
        // SAFETY: this request reads that structure.
        unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut gift) }
    }

    fn change_file(
        &self,
        caller: Caller,
        number: c_long,
        [a, b, c, d, ..]: [u64; 6],
    ) -> io::Result<()> {
        let set_mode = |file, mode| change_mode(self.own(file)?, mode as u32 & 0o777);
        match number {
            #[cfg(target_arch = "x86_64")]
            libc::SYS_chmod => set_mode(caller.file(AT_FDCWD, a, 0)?, b),
            libc::SYS_fchmod => set_mode(caller.descriptor(a as i32)?, b),
            libc::SYS_fchmodat => set_mode(caller.file(a as i32, b, 0)?, c),
            libc::SYS_utimensat => {
                let file = match b {
                    0 => caller.descriptor(a as i32)?,
                    path => caller.file(a as i32, path, d as i32)?,
                };
                set_times(self.own(file)?, caller.times(c)?)
            }
            _ => Err(Errno::PERM.into()),
        }
    }

    fn own(&self, file: OwnedFd) -> io::Result<OwnedFd> {
        let inside = fs::read_link(path_of(&file))?.starts_with(self.scratch);
        inside.then_some(file).ok_or(Errno::PERM.into())
    }
}

/// Two `timespec`s, as the program wrote them.
type Times = [u8; 2 * size_of::<libc::timespec>()];

fn set_times(file: impl AsFd, times: Option<Times>) -> io::Result<()> {
    let path = CString::new(path_of(&file))?;
    let times = times.as_ref().map_or(ptr::null(), |times| times.as_ptr());
    let args = [
        AT_FDCWD as usize,
        path.as_ptr() as usize,
        times as usize,
        0,
        0,
    ];
    // SAFETY: both pointers are to locals of the right size, or null, which means now.
    unsafe { exempt(libc::SYS_utimensat, args) }.map(drop)
}

/// The thread whose call is held.
#[derive(Clone, Copy)]
struct Caller(u32);

const HANDLE: OFlags = OFlags::PATH.union(OFlags::CLOEXEC);

impl Caller {
    fn memory(self) -> io::Result<File> {
        File::open(format!("/proc/{}/mem", self.0))
    }

    fn times(self, address: u64) -> io::Result<Option<Times>> {
        if address == 0 {
            return Ok(None);
        }
        let mut times = [0; size_of::<Times>()];
        self.memory()?.read_exact_at(&mut times, address)?;
        Ok(Some(times))
    }

    fn descriptor(self, fd: i32) -> io::Result<OwnedFd> {
        let link = match fd {
            AT_FDCWD => format!("/proc/{}/cwd", self.0),
            _ => format!("/proc/{}/fd/{fd}", self.0),
        };
        Ok(open(link, HANDLE, Mode::empty()).map_err(|_| Errno::BADF)?)
    }

    /// The file that the caller means by a folder, the address of a path, and `AT_` flags.
    fn file(self, folder: i32, address: u64, flags: i32) -> io::Result<OwnedFd> {
        let mut buffer = [0; libc::PATH_MAX as usize];
        let length = self.memory()?.read_at(&mut buffer, address)?;
        let path = CStr::from_bytes_until_nul(&buffer[..length]).map_err(|_| Errno::NAMETOOLONG)?;
        let mut how = HANDLE;
        how.set(OFlags::NOFOLLOW, flags & AT_SYMLINK_NOFOLLOW != 0);
        // The C library uses this form itself, and here it would mean the warden.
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
