//! A run's processes, as the session that its first process leads.
//!
//! A process that starts a session of its own is out of reach.

use std::io::{self, PipeReader};
use std::os::fd::AsFd;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustix::process::Pid;

use super::ps;
use crate::sandbox::job::Limits;
use crate::sandbox::monitor::{Running, Sample};
use crate::sandbox::protocol::Channel;
use crate::sandbox::signal::Signal;
use crate::sandbox::sys::{Reaped, wait_for};

pub struct Session {
    leader: i32,
    /// A thread that waits for the leader, and a pipe that it closes when the leader has ended.
    waiter: Option<(JoinHandle<Reaped>, PipeReader)>,
    reaped: Reaped,
    /// The members at the latest sample.
    members: Vec<i32>,
}

impl Session {
    pub fn new(leader: Pid) -> io::Result<Session> {
        let leader = leader.as_raw_pid();
        // Made first, so that the leader is killed if the rest fails.
        let mut session = Session {
            leader,
            waiter: None,
            reaped: Reaped::default(),
            members: Vec::new(),
        };
        let (ended, alive) = io::pipe()?;
        let thread = thread::Builder::new().spawn(move || {
            let mut reaped = Reaped::default();
            while reaped.status.is_none() && reaped.wait(leader, 0, leader) > 0 {}
            drop(alive);
            reaped
        })?;
        session.waiter = Some((thread, ended));
        Ok(session)
    }

    fn join_waiter(&mut self) {
        if let Some((thread, _)) = self.waiter.take() {
            self.reaped = thread.join().unwrap_or_default();
        }
    }
}

impl Running for Session {
    // Each sample starts `ps`.
    const INTERVAL: Duration = Duration::from_millis(200);

    fn wait(&mut self, channel: &Channel, timeout: Duration) -> io::Result<bool> {
        let ended = self.waiter.as_ref().map(|(_, pipe)| pipe.as_fd());
        let [instructed, ended] = wait_for([Some(channel.as_fd()), ended], Some(timeout))?;
        if ended {
            self.join_waiter();
        }
        Ok(instructed)
    }

    fn sample(&mut self, _: &Limits, _: Instant) -> Sample {
        let processes = ps::in_session(self.leader);
        self.members = processes.iter().map(|process| process.id).collect();
        let mut sample = Sample::default();
        for process in processes {
            sample.tasks += 1;
            sample.cpu += process.cpu;
            // A sum would count shared pages many times.
            sample.resident_kib = sample.resident_kib.max(process.resident_kib);
            sample.busy |= process.busy;
        }
        sample
    }

    fn reaped(&self) -> Reaped {
        self.reaped
    }

    fn has_processes(&mut self) -> bool {
        self.waiter.is_some() || !ps::in_session(self.leader).is_empty()
    }

    /// Signals the leader's process group, and the members that have left it, as `timeout` does.
    fn signal(&self, signal: Signal) {
        // SAFETY: none of these calls takes a pointer.
        unsafe {
            // For a moment after the fork, the leader has no group of its own.
            if libc::kill(-self.leader, signal.0) != 0 && self.reaped.status.is_none() {
                libc::kill(self.leader, signal.0);
            }
            for &id in &self.members {
                if libc::getsid(id) == self.leader && libc::getpgid(id) != self.leader {
                    libc::kill(id, signal.0);
                }
            }
        }
    }

    fn kill(&mut self) {
        self.signal(Signal::KILL);
        self.join_waiter();
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.reaped.status.is_none() {
            self.kill();
        }
    }
}
