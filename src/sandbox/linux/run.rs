//! A run under way on Linux, as the monitor sees it.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use rustix::fs::Stat;

use super::blocked::is_reading;
use super::processes::{ProcStat, ProcessTree, deleted_files, descendants, threads};
use super::proxy::Proxy;
use super::terminal::InputTerminal;
use super::view::View;
use crate::sandbox::disk;
use crate::sandbox::job::Limits;
use crate::sandbox::monitor::{Running, Sample};
use crate::sandbox::protocol::{Channel, Event};
use crate::sandbox::signal::Signal;
use crate::sandbox::sys::{Reaped, wait_for};

pub struct LinuxRun<'a> {
    // Dropped before `terminal`: a program whose input ended first would read on and print more.
    pub processes: ProcessTree,
    pub terminal: Option<InputTerminal>,
    pub stdin: Stat,
    /// Becomes readable when a child ends.
    pub child_signals: BorrowedFd<'a>,
    pub proxy: Option<Proxy<'a>>,
    pub view: Option<&'a View>,
    /// The latest sample's sum of proportional sizes, if it had to be taken.
    pub proportional_kib: u64,
}

impl LinuxRun<'_> {
    /// Adding up resident sizes counts shared pages many times, so a sum past the limit is taken
    /// again with each page split among its sharers. That sum must show in two samples running: a
    /// child between `vfork` and `exec` seems to hold a second copy of its parent's memory.
    fn resident_kib(&mut self, processes: &[ProcStat], limit_kib: u64) -> u64 {
        let sizes: Vec<u64> = processes.iter().map(ProcStat::resident_kib).collect();
        let largest = sizes.iter().copied().max().unwrap_or(0);
        let previous = self.proportional_kib;
        self.proportional_kib = match largest <= limit_kib && sizes.iter().sum::<u64>() > limit_kib
        {
            true => processes.iter().map(ProcStat::proportional_kib).sum(),
            false => 0,
        };
        largest.max(previous.min(self.proportional_kib))
    }
}

impl Running for LinuxRun<'_> {
    const INTERVAL: Duration = Duration::from_millis(10);

    fn wait(&mut self, channel: &Channel, timeout: Duration) -> io::Result<bool> {
        let sooner = self.terminal.as_ref().and_then(InputTerminal::pause);
        let timeout = sooner.map_or(timeout, |sooner| sooner.min(timeout));
        let listener = self.proxy.as_ref().map(|proxy| proxy.listener);
        let fds = [Some(self.child_signals), Some(channel.as_fd()), listener];
        let [child_ended, instructed, call_held] = wait_for(fds, Some(timeout))?;
        if child_ended {
            let mut signal = [0; size_of::<libc::signalfd_siginfo>()];
            let _ = rustix::io::read(self.child_signals, &mut signal);
            self.processes.reap();
        }
        if let Some(proxy) = self.proxy.as_mut().filter(|_| call_held) {
            proxy.answer();
        }
        if let Some(terminal) = &mut self.terminal
            && self.processes.reaped.status.is_none()
            && terminal.starts_waiting()?
        {
            channel.send(&Event::Waiting, &[])?;
        }
        Ok(instructed)
    }

    fn sample(&mut self, limits: &Limits, previous: Instant) -> Sample {
        let processes = descendants(limits.processes as usize);
        let tasks = processes.iter().map(|process| process.threads).sum();
        if tasks > limits.processes.into() {
            return Sample {
                tasks,
                ..Sample::default()
            };
        }
        let terminal = self.terminal.as_ref();
        let our_turn = terminal.is_some_and(|terminal| terminal.kept_waiting_since(previous));
        Sample {
            tasks,
            cpu: self.processes.reaped.cpu + processes.iter().map(ProcStat::cpu).sum(),
            resident_kib: self.resident_kib(&processes, limits.memory_kib),
            busy: our_turn || threads(processes).iter().any(ProcStat::is_busy),
        }
    }

    fn reaped(&self) -> Reaped {
        self.processes.reaped
    }

    fn has_processes(&mut self) -> bool {
        self.processes.reap()
    }

    fn signal(&self, signal: Signal) {
        self.processes.signal(signal.0);
    }

    fn kill(&mut self) {
        self.processes.kill_all();
    }

    fn bytes_elsewhere(&self) -> u64 {
        let mut deleted = deleted_files();
        // The temporary folders count their own deleted files.
        deleted.retain(|file| !self.view.is_some_and(|view| view.is_temporary(file)));
        let deleted = deleted.iter().map(disk::size);
        let temporary = self.view.map_or(0, View::temporary_bytes);
        deleted.fold(temporary, u64::saturating_add)
    }

    fn waits_for_input(&self) -> bool {
        let threads = threads(descendants(usize::MAX));
        !threads.iter().any(ProcStat::is_busy)
            && threads.iter().any(|thread| is_reading(thread, &self.stdin))
    }

    fn type_in(&mut self, bytes: Option<&[u8]>) {
        match (bytes, self.terminal.take()) {
            (Some(bytes), Some(terminal)) => self.terminal.insert(terminal).type_in(bytes),
            (None, Some(terminal)) => terminal.hang_up(&self.processes),
            (_, None) => {}
        }
    }
}
