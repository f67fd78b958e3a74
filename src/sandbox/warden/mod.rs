//! The helper process that starts, watches and ends runs, one at a time.
//!
//! It has one thread, so it may fork freely, and little memory, so a program's peak is its own.

mod cell;
mod disk;
mod files;
mod footprint;
mod guest;
mod keyboard;
mod launch;
mod namespaces;
mod processes;
mod proxy;
mod syscalls;
mod watch;

use std::ffi::CString;
use std::os::fd::{AsFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::{fs, io, mem, ptr};

use rustix::process::{
    Resource, Rlimit, getpid, getrlimit, set_child_subreaper, setrlimit, setsid, umask,
};

use super::error::{Context, Failure};
use super::sys::check;
use super::wire::{Channel, Event, Greeting, Order, Plan, Request};
use super::{Status, Usage};
use cell::Cell;
use disk::Disk;
use footprint::Code;
use keyboard::Keyboard;
use launch::Launch;
use processes::Family;
use proxy::Proxy;
use watch::Watch;

pub fn main() -> i32 {
    detach(super::WARDEN);
    i32::from(serve().is_err())
}

/// Cuts a helper loose from what it inherited: its name, signals and stray descriptors.
pub fn detach(name: &str) {
    if let Ok(name) = CString::new(name) {
        let _ = rustix::thread::set_name(&name);
    }
    // SAFETY: the set is initialised by `sigfillset`, and no handler is installed.
    unsafe {
        let mut all = mem::zeroed();
        libc::sigfillset(&mut all);
        libc::sigprocmask(libc::SIG_SETMASK, &all, ptr::null_mut());
        for signal in 1..=libc::SIGRTMAX() {
            libc::signal(signal, libc::SIG_DFL);
        }
    }
    let open: Vec<RawFd> = processes::numbered("/proc/self/fd").collect();
    for fd in open.into_iter().filter(|&fd| fd > libc::STDERR_FILENO) {
        // SAFETY: this early, nothing in the process owns a descriptor.
        unsafe { libc::close(fd) };
    }
}

fn serve() -> io::Result<()> {
    let channel = Channel(UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?));
    let (plan, _) = channel.receive::<Plan>()?;
    let mut warden = match Warden::new(&plan) {
        Ok(warden) => warden,
        Err(failure) => return channel.send(&Greeting::Err(failure), &[]),
    };
    channel.send(&Greeting::Ok(warden.cell.layers.clone()), &[])?;
    loop {
        if let (Order::Run(request), fds) = channel.receive()? {
            let ending = warden.run(&channel, &request, fds);
            channel.send(&Event::Ended(ending), &[])?;
        }
    }
}

struct Warden {
    cell: Cell,
    code: Code,
    /// Becomes readable when a child ends.
    child_signals: OwnedFd,
}

impl Warden {
    fn new(plan: &Plan) -> Result<Warden, Failure> {
        setsid().cannot("start a session")?;
        level_the_ground();
        // Hiding one file in /usr/bin takes a descriptor for each of the others.
        let maximum = getrlimit(Resource::Nofile).maximum;
        let _ = setrlimit(
            Resource::Nofile,
            Rlimit {
                current: maximum,
                maximum,
            },
        );
        let cell = Cell::build(plan)?;
        set_child_subreaper(Some(getpid())).cannot("adopt a run's orphans")?;
        Ok(Warden {
            cell,
            code: Code::locate(),
            child_signals: child_signals().cannot("watch for a program's end")?,
        })
    }

    fn run(
        &mut self,
        channel: &Channel,
        request: &Request,
        fds: Vec<OwnedFd>,
    ) -> Result<(Status, Usage), Failure> {
        let (stdio, keyboard) = streams(fds).cannot("open a program's streams")?;
        let scratch = Path::new(&request.scratch);
        let mut pass = self.cell.admit(request, &stdio, keyboard.is_some())?;
        let cell = &self.cell;
        let disk = Disk::prepare(request, cell.owner())?;
        let launch = Launch::new(request, stdio, cell.counts_alone)?;
        let (leader, receipt) = launch.start(self.code, || cell.lock(&mut pass))?;
        let watch = Watch {
            channel,
            child_signals: self.child_signals.as_fd(),
            limits: request.limits,
            family: Family::new(leader),
            disk: &disk,
            keyboard,
            proxy: cell.listener().map(|listener| Proxy {
                listener,
                scratch,
                group: leader,
            }),
        };
        let (status, usage) = watch.until_end()?;
        receipt.check()?;

        let can_read = |path: &Path| cell.can_read(&pass, path);
        Ok((disk.settle(status, &can_read, cell.ignores_chmod())?, usage))
    }
}

/// Settings that runs inherit, so that a program behaves alike on every machine and every time.
/// A container may refuse some, and nothing else depends on them.
fn level_the_ground() {
    umask(0o022.into());
    // With huge pages, touching one byte can make two megabytes resident.
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    // A program that reads memory that it never set then finds the same there in every run.
    // SAFETY: the call takes no pointer.
    unsafe { libc::personality(libc::ADDR_NO_RANDOMIZE as libc::c_ulong) };
    // If the machine runs out of memory, a run goes before the user's other programs.
    let _ = fs::write("/proc/self/oom_score_adj", "1000");
}

/// A program's three streams, from the descriptors that came with its request.
fn streams(mut fds: Vec<OwnedFd>) -> io::Result<([OwnedFd; 3], Option<Keyboard>)> {
    if let [screen] = &fds[..]
        && rustix::termios::isatty(screen)
    {
        let (keyboard, stdin) = Keyboard::open()?;
        return Ok(([stdin, screen.try_clone()?, fds.remove(0)], Some(keyboard)));
    }
    // The kernel drops those for which there is no room.
    let stdio = fds.try_into().map_err(|_| rustix::io::Errno::MFILE)?;
    Ok((stdio, None))
}

fn child_signals() -> io::Result<OwnedFd> {
    // SAFETY: the set is initialised by `sigemptyset`, and the new descriptor has no other owner.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        libc::sigaddset(&mut set, libc::SIGCHLD);
        let fd = check(libc::signalfd(
            -1,
            &set,
            libc::SFD_CLOEXEC | libc::SFD_NONBLOCK,
        ))?;
        Ok(OwnedFd::from_raw_fd(fd))
    }
}
