//! Follows one run to its end, and stops it when it passes a limit.

use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use super::disk::Disk;
use super::keyboard::Keyboard;
use super::processes::{Family, Task, descendants};
use crate::sandbox::error::{Context, Failure};
use crate::sandbox::sys::wait_for;
use crate::sandbox::wire::{Channel, Event, Order};
use crate::sandbox::{Limit, Limits, Reply, Signal, Status, Usage};

/// How often usage is sampled. A program's end is an event, and waits for no sample.
const INTERVAL: Duration = Duration::from_millis(10);

const WATCH: &str = "watch a run";

pub struct Watch<'a> {
    pub channel: &'a Channel,
    pub child_signals: BorrowedFd<'a>,
    pub limits: Limits,
    pub family: Family,
    pub disk: Disk<'a>,
    pub keyboard: Option<Keyboard>,
}

/// What the samples have shown so far.
struct Samples {
    due: Instant,
    disk_due: Instant,
    cpu: Duration,
    peak_kib: u64,
    /// The last sample's sum of shares, if it had to be taken.
    last_shared_kib: u64,
}

impl Watch<'_> {
    pub fn until_end(mut self) -> Result<(Status, Usage), Failure> {
        let began = Instant::now();
        let mut samples = Samples {
            due: began + INTERVAL,
            disk_due: began,
            cpu: Duration::ZERO,
            peak_kib: 0,
            last_shared_kib: 0,
        };
        let stopped_for = self.follow(began, &mut samples)?;
        let wall = began.elapsed();
        self.family.end();
        let usage = Usage {
            cpu: self.family.cpu.max(samples.cpu),
            wall,
            peak_kib: self.family.peak_kib.max(samples.peak_kib),
        };
        let status = self.judge(stopped_for, usage)?;
        self.disk.check_space(status)?;
        Ok((status, usage))
    }

    /// Returns when the program ends, gridmark stops it, or it passes a limit.
    fn follow(&mut self, began: Instant, samples: &mut Samples) -> Result<Option<Limit>, Failure> {
        loop {
            let mut pause = samples.due.saturating_duration_since(Instant::now());
            if let Some(sooner) = self.keyboard.as_ref().and_then(Keyboard::pause) {
                pause = pause.min(sooner);
            }
            let fds = [Some(self.child_signals), Some(self.channel.as_fd())];
            let [ended, ordered] = wait_for(fds, Some(pause)).cannot(WATCH)?;
            if ended {
                let mut signal = [0; size_of::<libc::signalfd_siginfo>()];
                let _ = rustix::io::read(self.child_signals, &mut signal);
                self.family.reap();
                if self.family.status.is_some() {
                    return Ok(None);
                }
            }
            if ordered {
                match self.channel.receive().cannot(WATCH)?.0 {
                    Order::Reply(Reply::Type(bytes)) => {
                        if let Some(keyboard) = &mut self.keyboard {
                            keyboard.type_in(&bytes);
                        }
                    }
                    Order::Reply(Reply::EndInput) => {
                        if let Some(keyboard) = self.keyboard.take() {
                            keyboard.hang_up(&self.family);
                        }
                    }
                    Order::Reply(Reply::Stop) | Order::Run(_) => return Ok(None),
                }
            }
            if let Some(keyboard) = &mut self.keyboard
                && keyboard.starts_waiting().cannot(WATCH)?
            {
                self.channel.send(&Event::Waiting, &[]).cannot(WATCH)?;
            }
            if Instant::now() >= samples.due {
                let late = (began.elapsed() > self.limits.wall).then_some(Limit::Wall);
                if let Some(limit) = self.sample(samples)?.or(late) {
                    return Ok(Some(limit));
                }
            }
        }
    }

    fn sample(&self, samples: &mut Samples) -> Result<Option<Limit>, Failure> {
        let limits = self.limits;
        let processes = descendants(limits.processes as usize);
        if processes.iter().map(|process| process.threads).sum::<u64>() > limits.processes.into() {
            return Ok(Some(Limit::Processes));
        }
        samples.cpu = samples
            .cpu
            .max(self.family.cpu + processes.iter().map(Task::cpu).sum());
        samples.weigh(&processes, limits.memory_kib);
        if let Some(limit) = self.passed(samples.cpu, samples.peak_kib) {
            return Ok(Some(limit));
        }
        let now = Instant::now();
        if now >= samples.disk_due {
            if self.disk.is_over(&processes)? {
                return Ok(Some(Limit::Disk));
            }
            // A large folder is measured more seldom, to take at most a fifth of a processor.
            samples.disk_due = now + (now.elapsed() * 5).min(INTERVAL * 20);
        }
        samples.due = Instant::now() + INTERVAL;
        Ok(None)
    }

    fn passed(&self, cpu: Duration, peak_kib: u64) -> Option<Limit> {
        if peak_kib > self.limits.memory_kib {
            return Some(Limit::Memory);
        }
        (cpu > self.limits.cpu).then_some(Limit::Cpu)
    }

    /// Checks the final figures too, so that a verdict does not depend on when the samples fell.
    fn judge(&self, stopped_for: Option<Limit>, usage: Usage) -> Result<Status, Failure> {
        let status = self
            .family
            .status
            .unwrap_or(Status::Signalled(Signal(libc::SIGKILL)));
        let passed = self.passed(usage.cpu, usage.peak_kib);
        let mut limit = stopped_for.filter(|&limit| limit != Limit::Wall).or(passed);
        if limit.is_none()
            && (status == Status::Signalled(Signal(libc::SIGXFSZ)) || self.disk.is_over(&[])?)
        {
            limit = Some(Limit::Disk);
        }
        Ok(limit.or(stopped_for).map_or(status, Status::Exceeded))
    }
}

impl Samples {
    /// Adding up resident sizes counts shared pages many times, so a sum past the limit is taken
    /// again by shares. That must show twice running: a child between `vfork` and `exec` seems to
    /// hold a second copy of its parent's memory.
    fn weigh(&mut self, processes: &[Task], limit_kib: u64) {
        let sizes: Vec<u64> = processes.iter().map(Task::resident_kib).collect();
        let largest = sizes.iter().copied().max().unwrap_or(0);
        let shared = match largest <= limit_kib && sizes.iter().sum::<u64>() > limit_kib {
            true => processes.iter().map(Task::proportional_kib).sum(),
            false => 0,
        };
        self.peak_kib = self
            .peak_kib
            .max(largest)
            .max(shared.min(self.last_shared_kib));
        self.last_shared_kib = shared;
    }
}
