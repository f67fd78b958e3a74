//! Starts a program: its streams, environment and resource limits, then `exec`.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::ffi::{CString, OsStr, c_char};
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;
use std::{iter, ptr, thread};

use rustix::process::{Pid, Resource, chdir};
use rustix::stdio::{dup2_stderr, dup2_stdin, dup2_stdout};

use super::error::{Context, Result, SandboxError};
use super::protocol::Request;
use super::rlimits;
use super::sys::{block_signals, check};
use super::tool::complete_path;

pub const SET_UP: &str = "set a run up";

/// Forks a child that calls `prepare`, and then becomes the program through the function that
/// `prepare` gave, which returns only if `execve` fails. The caller must have one thread.
pub fn start<Exec: Fn(&ExecArgs) -> io::Error>(
    request: &Request,
    stdio: [OwnedFd; 3],
    prepare: impl FnOnce() -> Result<Exec>,
) -> Result<(Pid, StartupErrors)> {
    let args = ExecArgs::new(request)?;
    let (errors, mut report) = io::pipe().cannot("make a pipe")?;
    // SAFETY: a supervisor has one thread here, so its child may do all that it could.
    let forked = check(unsafe { libc::fork() }).cannot("start a process")?;
    if let Some(child) = Pid::from_raw(forked) {
        return Ok((child, StartupErrors(errors)));
    }
    let Err(error) = enter(request, &stdio)
        .cannot(SET_UP)
        .and_then(|()| become_program(&args, prepare()?));
    let _ = report.write_all(&serde_json::to_vec(&error).unwrap_or_default());
    // SAFETY: ends the child without running the supervisor's destructors.
    unsafe { libc::_exit(127) }
}

/// The three streams that came with a request.
pub fn streams(fds: Vec<OwnedFd>) -> io::Result<[OwnedFd; 3]> {
    // The kernel drops those for which there is no room.
    Ok(fds.try_into().map_err(|_| rustix::io::Errno::MFILE)?)
}

fn enter(request: &Request, [stdin, stdout, stderr]: &[OwnedFd; 3]) -> io::Result<()> {
    dup2_stdin(stdin)?;
    dup2_stdout(stdout)?;
    dup2_stderr(stderr)?;
    chdir(&request.folder)?;
    rlimits::apply(&request.limits)
}

fn become_program(args: &ExecArgs, exec: impl Fn(&ExecArgs) -> io::Error) -> Result<Infallible> {
    // Late, because confining the process needs descriptors.
    rlimits::cap(Resource::Nofile, rlimits::OPEN_FILES).cannot(SET_UP)?;
    block_signals(false);
    let mut retries = 0..1000;
    loop {
        let error = exec(args);
        match error.raw_os_error().unwrap_or_default() {
            // If gridmark started a helper while it wrote the file, that helper briefly holds it open.
            libc::ETXTBSY if retries.next().is_some() => thread::sleep(Duration::from_millis(2)),
            libc::E2BIG
            | libc::EAGAIN
            | libc::EIO
            | libc::EMFILE
            | libc::ENAMETOOLONG
            | libc::ENFILE
            | libc::ENOMEM
            | libc::ETXTBSY => return Err(error).cannot("start a program"),
            _ => return Err(SandboxError::NotExecutable(error.to_string())),
        }
    }
}

/// The arguments and the environment as `execve` takes them, made ready before the fork.
pub struct ExecArgs {
    argv: CStringArray,
    envp: CStringArray,
}

impl ExecArgs {
    fn new(request: &Request) -> Result<ExecArgs> {
        let argv = iter::once(&request.program).chain(&request.args);
        let argv = CStringArray::new(argv.map(|arg| arg.as_bytes().to_vec()));
        let envp = CStringArray::new(environment(request));
        Ok(ExecArgs {
            argv: argv.cannot("pass an argument")?,
            envp: envp.cannot("pass an environment variable")?,
        })
    }

    /// Each points to C strings and then null. The first argument is the program's path.
    pub fn pointers(&self) -> [*const *const c_char; 2] {
        [self.argv.pointers.as_ptr(), self.envp.pointers.as_ptr()]
    }
}

struct CStringArray {
    pointers: Vec<*const c_char>,
    _strings: Vec<CString>,
}

impl CStringArray {
    fn new(strings: impl IntoIterator<Item = Vec<u8>>) -> io::Result<CStringArray> {
        let strings = strings.into_iter().map(|bytes| Ok(CString::new(bytes)?));
        let strings: Vec<_> = strings.collect::<io::Result<_>>()?;
        let pointers = strings.iter().map(|string| string.as_ptr());
        Ok(CStringArray {
            pointers: pointers.chain([ptr::null()]).collect(),
            _strings: strings,
        })
    }
}

/// A pipe on which the child says why it could not become the program. It is read after the run,
/// because waiting for it at once would cost a wake-up.
pub struct StartupErrors(PipeReader);

impl StartupErrors {
    pub fn check(mut self) -> Result<()> {
        let mut error = Vec::new();
        self.0.read_to_end(&mut error).cannot("start a program")?;
        if error.is_empty() {
            return Ok(());
        }
        Err(serde_json::from_slice(&error).cannot("start a program")?)
    }
}

fn environment(request: &Request) -> Vec<Vec<u8>> {
    let mut variables = BTreeMap::from([
        ("HOME", request.scratch.as_os_str()),
        ("TMPDIR", &request.scratch),
        ("LANG", OsStr::new("C.UTF-8")),
        ("TZ", OsStr::new("UTC")),
        ("TERM", OsStr::new("dumb")),
    ]);
    let added = request.env.iter();
    variables.extend(added.map(|(name, value)| (name.as_str(), value.as_os_str())));
    let path = complete_path(variables.remove("PATH").unwrap_or_default());
    variables.insert("PATH", &path);
    variables
        .into_iter()
        .map(|(name, value)| [name.as_bytes(), b"=", value.as_bytes()].concat())
        .collect()
}
