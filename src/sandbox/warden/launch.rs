//! Starts a program: its streams, environment and resource limits, then `exec`.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::ffi::{CString, OsStr, c_char};
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;
use std::{fs, iter, mem, ptr, thread};

use rustix::process::{
    Pid, Resource, Rlimit, Signal, chdir, getrlimit, set_parent_process_death_signal, setrlimit,
};
use rustix::stdio::{dup2_stderr, dup2_stdin, dup2_stdout};

use super::footprint::{Code, Eraser};
use crate::sandbox::error::{Context, Failure};
use crate::sandbox::sys::{check, exempt};
use crate::sandbox::tool::complete_path;
use crate::sandbox::wire::Request;

const STACK_BYTES: u64 = 8 << 20;
const OPEN_FILES: u64 = 1024;

/// All that the child needs, made ready before the fork.
pub struct Launch<'a> {
    request: &'a Request,
    argv: Vec<CString>,
    envp: Vec<CString>,
    stdio: [OwnedFd; 3],
    process_cap: u64,
}

impl<'a> Launch<'a> {
    /// `counts_alone` says that `RLIMIT_NPROC` will count this warden's processes and no others.
    pub fn new(
        request: &'a Request,
        stdio: [OwnedFd; 3],
        counts_alone: bool,
    ) -> Result<Self, Failure> {
        let argv = iter::once(&request.program).chain(&request.args);
        let argv: Result<_, _> = argv.map(|arg| CString::new(arg.as_bytes())).collect();
        Ok(Launch {
            request,
            argv: argv.cannot("pass an argument")?,
            envp: environment(request)?,
            stdio,
            process_cap: process_cap(request.limits.processes, counts_alone),
        })
    }

    /// Forks a child that leads a new process group, calls `confine` and becomes the program.
    pub fn start(
        self,
        code: Code,
        confine: impl FnOnce() -> Result<(), Failure>,
    ) -> Result<(Pid, Receipt), Failure> {
        let (receipt, mut complaints) = io::pipe().cannot("make a pipe")?;
        // SAFETY: a warden has one thread, so its child may do all that it could.
        let forked = check(unsafe { libc::fork() }).cannot("start a process")?;
        if let Some(child) = Pid::from_raw(forked) {
            return Ok((child, Receipt(receipt)));
        }
        let eraser = Eraser::take(code);
        let Err(failure) = self
            .enter()
            .cannot("set a run up")
            .and_then(|()| confine())
            .and_then(|()| self.exec(&eraser));
        let _ = complaints.write_all(&serde_json::to_vec(&failure).unwrap_or_default());
        // SAFETY: ends the child without running the warden's destructors.
        unsafe { libc::_exit(127) }
    }

    fn enter(&self) -> io::Result<()> {
        // SAFETY: `setpgid(0, 0)` takes no pointer.
        unsafe { exempt(libc::SYS_setpgid, [0; 5]) }?;
        let [stdin, stdout, stderr] = &self.stdio;
        dup2_stdin(stdin)?;
        dup2_stdout(stdout)?;
        dup2_stderr(stderr)?;
        chdir(&self.request.folder)?;

        let limits = self.request.limits;
        // These two lie past what the watch allows, in case the watch is late.
        cap(Resource::Cpu, limits.cpu.as_secs().saturating_add(2))?;
        cap(Resource::Nproc, self.process_cap)?;
        cap(Resource::Fsize, limits.disk_bytes.saturating_add(1))?;
        // Unlike 0, a limit of 1 also keeps dumps from a crash reporter such as apport.
        cap(Resource::Core, 1)?;
        // Compilers raise their own stack limit, so the hard one stays.
        let stack = Rlimit {
            current: Some(STACK_BYTES),
            ..getrlimit(Resource::Stack)
        };
        setrlimit(Resource::Stack, stack)
            .map_err(|_| io::Error::other("the hard limit on the stack is below 8 MiB"))
    }

    fn exec(&self, eraser: &Eraser) -> Result<Infallible, Failure> {
        // Late, because a change of user clears the first and confining needs descriptors.
        set_parent_process_death_signal(Some(Signal::KILL)).cannot("set a run up")?;
        cap(Resource::Nofile, OPEN_FILES).cannot("set a run up")?;
        let (argv, envp) = (pointers(&self.argv), pointers(&self.envp));
        // SAFETY: the set is initialised by `sigemptyset`.
        unsafe {
            let mut none = mem::zeroed();
            libc::sigemptyset(&mut none);
            libc::sigprocmask(libc::SIG_SETMASK, &none, ptr::null_mut());
        }
        let mut patience = 0..1000;

        loop {
            // SAFETY: both arrays end in null, and point to C strings that outlive the call.
            let error = unsafe { eraser.exec(&argv, &envp) };
            match error.raw_os_error().unwrap_or_default() {
                // A helper that gridmark was starting as it wrote the file holds it open for a moment.
                libc::ETXTBSY if patience.next().is_some() => {
                    thread::sleep(Duration::from_millis(2))
                }
                errno @ (libc::ENOENT
                | libc::EACCES
                | libc::EPERM
                | libc::ENOEXEC
                | libc::ENOTDIR
                | libc::EISDIR
                | libc::ELOOP
                | libc::ELIBBAD
                | libc::EINVAL) => {
                    return Err(Failure::NotExecutable { errno });
                }
                _ => return Err(error).cannot("start a program"),
            }
        }
    }
}

/// Says afterwards whether the program ever started. Waiting to hear at once would cost a wake-up.
pub struct Receipt(PipeReader);

impl Receipt {
    pub fn check(mut self) -> Result<(), Failure> {
        let mut complaint = Vec::new();
        self.0
            .read_to_end(&mut complaint)
            .cannot("start a program")?;
        if complaint.is_empty() {
            return Ok(());
        }
        Err(serde_json::from_slice(&complaint).cannot("start a program")?)
    }
}

/// A value for `RLIMIT_NPROC`, a little past the limit so that the watch sees the limit passed.
/// Where it counts the user's other processes too it is far past, so that the watch ends a fork
/// bomb before the runs beside it find that they cannot fork.
fn process_cap(limit: u32, counts_alone: bool) -> u64 {
    const NEAR: u64 = 16;
    const FAR: u64 = 4096;
    if counts_alone {
        return u64::from(limit) + NEAR;
    }
    let load = fs::read_to_string("/proc/loadavg").unwrap_or_default();
    let on_machine = load
        .split([' ', '/'])
        .nth(4)
        .and_then(|count| count.parse::<u64>().ok());
    on_machine.map_or(u64::MAX, |others| others + u64::from(limit) + FAR)
}

/// Lowers a limit for good, to `value` or to what it already is.
fn cap(resource: Resource, value: u64) -> io::Result<()> {
    let value = Some(value.min(getrlimit(resource).maximum.unwrap_or(u64::MAX)));
    let limit = Rlimit {
        current: value,
        maximum: value,
    };
    Ok(setrlimit(resource, limit)?)
}

fn environment(request: &Request) -> Result<Vec<CString>, Failure> {
    let mut variables = BTreeMap::from([
        ("HOME", request.scratch.as_os_str()),
        ("TMPDIR", &request.scratch),
        ("LANG", OsStr::new("C.UTF-8")),
        ("TZ", OsStr::new("UTC")),
        ("TERM", OsStr::new("dumb")),
    ]);
    variables.extend(
        request
            .env
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_os_str())),
    );
    let path = complete_path(variables.remove("PATH").unwrap_or_default());
    variables.insert("PATH", &path);
    variables
        .into_iter()
        .map(|(name, value)| CString::new([name.as_bytes(), b"=", value.as_bytes()].concat()))
        .collect::<Result<_, _>>()
        .cannot("pass an environment variable")
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    let pointers = strings.iter().map(|string| string.as_ptr());
    pointers.chain([ptr::null()]).collect()
}
