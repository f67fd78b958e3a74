//! The helper process that starts, watches and ends runs, one at a time.
//!
//! It has one thread, so it may fork freely, and little memory, so a program's peak is its own.

mod disk;
mod keyboard;
mod launch;
mod processes;
mod watch;

use std::ffi::CString;
use std::os::fd::{AsFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::{fs, io, mem, ptr};

use rustix::process::{getpid, set_child_subreaper, setsid, umask};

use super::error::{Context, Failure};
use super::sys::check;
use super::wire::{Channel, Event, Greeting, Layer, Order, Plan, Request};
use super::{Status, Usage};
use disk::Disk;
use keyboard::Keyboard;
use launch::Launch;
use processes::Family;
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
    channel.send(&Greeting::Ok(vec![Layer::Limits]), &[])?;
    loop {
        if let (Order::Run(request), fds) = channel.receive()? {
            let ending = warden.run(&channel, &request, fds);
            channel.send(&Event::Ended(ending), &[])?;
        }
    }
}

struct Warden {
    /// Becomes readable when a child ends.
    child_signals: OwnedFd,
}

impl Warden {
    fn new(_plan: &Plan) -> Result<Warden, Failure> {
        setsid().cannot("start a session")?;
        set_child_subreaper(Some(getpid())).cannot("adopt a run's orphans")?;
        umask(0o022.into());
        // Runs inherit this: if memory runs out, they go before the user's other programs.
        let _ = fs::write("/proc/self/oom_score_adj", "1000");
        Ok(Warden {
            child_signals: child_signals().cannot("watch for a program's end")?,
        })
    }

    fn run(
        &mut self,
        channel: &Channel,
        request: &Request,
        mut stdio: Vec<OwnedFd>,
    ) -> Result<(Status, Usage), Failure> {
        let mut keyboard = None;
        if let [screen] = &stdio[..] {
            let stderr = screen.try_clone().cannot("open a terminal")?;
            let (ours, stdin) = Keyboard::open().cannot("open a terminal")?;
            keyboard = Some(ours);
            stdio.insert(0, stdin);
            stdio.push(stderr);
        }
        let disk = Disk::prepare(request, None)?;
        let launch = Launch::new(request, stdio, launch::shared_process_cap(request))?;
        let (leader, receipt) = launch.start(|| Ok(()))?;
        let watch = Watch {
            channel,
            child_signals: self.child_signals.as_fd(),
            limits: request.limits,
            family: Family::new(leader),
            disk,
            keyboard,
        };
        let ending = watch.until_end()?;
        receipt.check()?;
        Ok(ending)
    }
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
