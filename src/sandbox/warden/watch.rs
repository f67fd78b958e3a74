//! Follows one run to its end, and stops it when it passes a limit.

use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use super::disk::Disk;
use super::keyboard::Keyboard;
use super::processes::{Family, Task, descendants, threads};
use super::proxy::Proxy;
use crate::sandbox::error::{Context, Failure};
use crate::sandbox::sys::wait_for;
use crate::sandbox::wire::{Channel, Event, Order};
use crate::sandbox::{Limit, Limits, Reply, Signal, Status, Usage};

/// How often usage is sampled. A program's end is an event, and waits for no sample.
const INTERVAL: Duration = Duration::from_millis(10);

/// Time spent waiting for a processor, or for us, is not the program's fault, up to this many wall limits.
const PATIENCE: u32 = 5;

const WATCH: &str = "watch a run";

pub struct Watch<'a> {
    pub channel: &'a Channel,
    pub child_signals: BorrowedFd<'a>,
    pub limits: Limits,
    pub family: Family,
    pub disk: &'a Disk<'a>,
    pub keyboard: Option<Keyboard>,
    pub proxy: Option<Proxy<'a>>,
}

/// What the samples have shown so far.
struct Samples {
    began: Instant,
    latest: Instant,
    disk_due: Instant,
    cpu: Duration,
    /// For how long no thread wanted to run, and no reply of ours was due.
    asleep: Duration,
    peak_kib: u64,
    /// The latest sample's sum of shares, if it had to be taken.
    shared_kib: u64,
}

impl Watch<'_> {
    pub fn until_end(mut self) -> Result<(Status, Usage), Failure> {
        let mut samples = Samples::new();
        let stopped_for = self.follow(&mut samples)?;
        let wall = samples.began.elapsed();
        self.family.end();
        let usage = Usage {
            cpu: self.family.cpu.max(samples.cpu),
            wall,
            peak_kib: self.family.peak_kib.max(samples.peak_kib),
        };
        // The final figures count too, so that a verdict does not depend on when the samples fell.
        let passed = self.passed(usage.cpu, usage.peak_kib);
        let limit = match stopped_for {
            None | Some(Limit::Wall) => passed.or(stopped_for),
            Some(_) => stopped_for,
        };
        let status = limit.map(Status::Exceeded).or(self.family.status);
        Ok((
            status.unwrap_or(Status::Signalled(Signal(libc::SIGKILL))),
            usage,
        ))
    }

    /// Returns when the program ends, gridmark stops it, or it passes a limit.
    fn follow(&mut self, samples: &mut Samples) -> Result<Option<Limit>, Failure> {
        loop {
            let mut pause = INTERVAL.saturating_sub(samples.latest.elapsed());
            if let Some(sooner) = self.keyboard.as_ref().and_then(Keyboard::pause) {
                pause = pause.min(sooner);
            }
            let listener = self.proxy.as_ref().map(|proxy| proxy.listener);
            let fds = [
                Some(self.child_signals),
                Some(self.channel.as_fd()),
                listener,
            ];
            let [child_ended, ordered, asked] = wait_for(fds, Some(pause)).cannot(WATCH)?;
            if (child_ended && self.leader_ended()) || (ordered && self.obey()?) {
                return Ok(None);
            }
            if let Some(proxy) = self.proxy.as_ref().filter(|_| asked) {
                proxy.answer();
            }
            if let Some(keyboard) = &mut self.keyboard
                && keyboard.starts_waiting().cannot(WATCH)?
            {
                self.channel.send(&Event::Waiting, &[]).cannot(WATCH)?;
            }
            if samples.latest.elapsed() >= INTERVAL
                && let Some(limit) = self.sample(samples)
            {
                return Ok(Some(limit));
            }
        }
    }

    fn leader_ended(&mut self) -> bool {
        let mut signal = [0; size_of::<libc::signalfd_siginfo>()];
        let _ = rustix::io::read(self.child_signals, &mut signal);
        self.family.reap();
        self.family.status.is_some()
    }

    /// Carries out gridmark's next order, and says whether it was to stop.
    fn obey(&mut self) -> Result<bool, Failure> {
        let (order, _) = self.channel.receive().cannot(WATCH)?;
        match (order, self.keyboard.take()) {
            (Order::Reply(Reply::Type(bytes)), Some(keyboard)) => {
                self.keyboard.insert(keyboard).type_in(&bytes)
            }
            (Order::Reply(Reply::EndInput), Some(keyboard)) => keyboard.hang_up(&self.family),
            // The keyboard must outlast the program, which would otherwise read on and print more.
            (_, keyboard) => {
                self.keyboard = keyboard;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn sample(&self, samples: &mut Samples) -> Option<Limit> {
        let limits = self.limits;
        let processes = descendants(limits.processes as usize);
        if processes.iter().map(|process| process.threads).sum::<u64>() > limits.processes.into() {
            return Some(Limit::Processes);
        }
        samples.cpu = samples
            .cpu
            .max(self.family.cpu + processes.iter().map(Task::cpu).sum());
        samples.weigh(&processes, limits.memory_kib);
        if let Some(limit) = self.passed(samples.cpu, samples.peak_kib) {
            return Some(limit);
        }
        let now = Instant::now();
        if now >= samples.disk_due {
            if self.disk.is_over(&processes) {
                return Some(Limit::Disk);
            }
            // A folder of many files is measured more seldom.
            samples.disk_due = now + (now.elapsed() * 5).min(INTERVAL * 20);
        }
        let our_turn =
            (self.keyboard.as_ref()).is_some_and(|keys| keys.kept_waiting_since(samples.latest));
        if !our_turn && !threads(processes).iter().any(Task::is_busy) {
            samples.asleep += samples.latest.elapsed();
        }
        samples.latest = Instant::now();
        samples.is_late(limits.wall).then_some(Limit::Wall)
    }

    fn passed(&self, cpu: Duration, peak_kib: u64) -> Option<Limit> {
        if peak_kib > self.limits.memory_kib {
            return Some(Limit::Memory);
        }
        (cpu > self.limits.cpu).then_some(Limit::Cpu)
    }
}

impl Samples {
    fn new() -> Samples {
        let now = Instant::now();
        Samples {
            began: now,
            latest: now,
            disk_due: now,
            cpu: Duration::ZERO,
            asleep: Duration::ZERO,
            peak_kib: 0,
            shared_kib: 0,
        }
    }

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
        self.peak_kib = self.peak_kib.max(largest).max(shared.min(self.shared_kib));
        self.shared_kib = shared;
    }

    fn is_late(&self, limit: Duration) -> bool {
        let wall = self.began.elapsed();
        wall.min(self.cpu + self.asleep) > limit || wall > limit.saturating_mul(PATIENCE)
    }
}
