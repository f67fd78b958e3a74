//! Decides the calls that a filter cannot, because they are right inside a run and wrong outside.
//!
//! A linker must `chmod` its output, and `abort` must signal its own process. The kernel holds
//! such a call and asks the supervisor. A file is opened here, checked here and changed here, so the
//! program gains nothing by swapping a path or a link after the check.
//!
//! The supervisor is under the same filter, so it makes these calls through `exempt`: otherwise it would
//! wait for its own answer.

use std::ffi::{CString, OsStr, c_long};
use std::fs;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{io, mem, ptr};

use libc::{AT_FDCWD, seccomp_notif, seccomp_notif_resp};
use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::process::{Pid, getpgid};

use super::caller::{Caller, Times};
use super::processes::{descendants_of, kill};
use super::syscalls::{CREATES, OPENS, SIGNALS};
use super::temp_folder::TEMP_PATHS;
use super::view::View;
use crate::sandbox::bypass::{change_mode, exempt, path_of};

pub struct Proxy<'a> {
    pub listener: BorrowedFd<'a>,
    scratch: &'a Path,
    view: Option<&'a View>,
    /// The run's process group.
    group: Pid,
    /// The processes that were refused a group of their own.
    refused_groups: Vec<i32>,
    /// The first thing that the run tried to create in the machine's temporary folders.
    pub refused_path: Option<PathBuf>,
}

enum Response {
    /// The kernel carries the call out, under Landlock's rules.
    Continue,
    Return(c_long),
}

impl<'a> Proxy<'a> {
    pub fn new(
        listener: BorrowedFd<'a>,
        scratch: &'a Path,
        view: Option<&'a View>,
        group: Pid,
    ) -> Self {
        Proxy {
            listener,
            scratch,
            view,
            group,
            refused_groups: Vec::new(),
            refused_path: None,
        }
    }

    /// Answers one held call. The caller may have been killed meanwhile, and then needs no answer.
    pub fn answer(&mut self) {
        // SAFETY: the structure is plain numbers, and the kernel wants it zeroed.
        let mut call: seccomp_notif = unsafe { mem::zeroed() };
        // SAFETY: this request fills in that structure.
        if unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) }.is_err() {
            return;
        }
        let (caller, args) = (call.pid as i32, call.data.args);
        // `timeout` asks for a group and later signals it. The group that it is left in holds the
        // shell above it too, so the signal goes to those that would have been in its own.
        if c_long::from(call.data.nr) == libc::SYS_kill
            && args[0] as i32 == 0
            && self.refused_groups.contains(&caller)
        {
            let members = descendants_of(caller, usize::MAX);
            self.respond(call.id, Ok(Response::Return(0)));
            for id in members.iter().map(|member| member.id).chain([caller]) {
                kill(id, args[1] as i32);
            }
            return;
        }
        let response = self.decide(&call);
        self.respond(call.id, response);
    }

    fn decide(&mut self, call: &seccomp_notif) -> io::Result<Response> {
        let (number, args) = (c_long::from(call.data.nr), call.data.args);
        let caller = Caller(call.pid);
        let place_in = |calls: &[(c_long, u8)]| {
            let found = calls.iter().find(|(call, _)| *call == number);
            found.map(|&(_, place)| usize::from(place))
        };
        if SIGNALS.contains(&number) {
            // The target is in a register, which cannot change, so the kernel may carry on.
            self.check_target(args[0] as i32)?;
            Ok(Response::Continue)
        } else if number == libc::SYS_setpgid {
            let id = call.pid as i32;
            let for_itself = [0, id].contains(&(args[0] as i32));
            if for_itself && id != self.group.as_raw_pid() && !self.refused_groups.contains(&id) {
                self.refused_groups.push(id);
            }
            Err(Errno::PERM.into())
        } else if let Some(flags) = place_in(OPENS) {
            match args[flags] as i32 & libc::O_TMPFILE {
                libc::O_TMPFILE => {
                    (self.give_unnamed_file(call.id, args[flags] as u32)).map(Response::Return)
                }
                _ => Ok(self.note_creation(caller, args[flags - 1])),
            }
        } else if let Some(path) = place_in(CREATES) {
            Ok(self.note_creation(caller, args[path]))
        } else {
            self.change_file(caller, number, args)?;
            Ok(Response::Return(0))
        }
    }

    fn respond(&self, id: u64, response: io::Result<Response>) {
        let (val, error, flags) = match response {
            Ok(Response::Continue) => (0, 0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Ok(Response::Return(value)) => (value, 0, 0),
            Err(error) => (0, -error.raw_os_error().unwrap_or(libc::EFAULT), 0),
        };
        let mut response = seccomp_notif_resp {
            id,
            val,
            error,
            flags,
        };
        // SAFETY: this request reads that structure.
        let _ = unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response) };
    }

    /// Remembers a path that Landlock will refuse here and that would have worked at home.
    fn note_creation(&mut self, caller: Caller, path: u64) -> Response {
        if let (None, Ok(path)) = (&self.refused_path, caller.path(path)) {
            let path = Path::new(OsStr::from_bytes(path.to_bytes()));
            let in_temp = |parent: &Path| TEMP_PATHS.map(Path::new).contains(&parent);
            let shown = path.to_string_lossy();
            // Every JVM tries to make a folder for its counters, and does as well without it.
            if path.parent().is_some_and(in_temp) && !shown.contains("/hsperfdata_") {
                self.refused_path = Some(shown.as_ref().into());
            }
        }
        Response::Continue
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

    /// Passes on only a file that lies where the run may write.
    fn own(&self, file: OwnedFd) -> io::Result<OwnedFd> {
        let inside = fs::read_link(path_of(&file))?.starts_with(self.scratch)
            || self.view.is_some_and(|view| view.is_writable(&file));
        inside.then_some(file).ok_or(Errno::PERM.into())
    }
}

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
