//! The terminal from which a program reads in a conversation, and knowing when it waits there.
//!
//! It is not the terminal to which the program prints, so hanging it up ends only the input.

use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use rustix::io::{Errno, ioctl_fionbio, read, write};
use rustix::pty::ioctl_tiocgptpeer;

use super::processes::{Family, Task, descendants, threads};
use crate::sandbox::sys::{Terminal, wait_for};

pub struct Keyboard {
    keys: OwnedFd,
    /// The program's side, opened again so that it does not block.
    probe: OwnedFd,
    /// Typed, but not yet taken by the terminal.
    backlog: Vec<u8>,
    /// When we last typed, or `None` while gridmark owes us a reply.
    typed_at: Option<Instant>,
}

impl Keyboard {
    /// Also gives the program's standard input.
    pub fn open() -> io::Result<(Keyboard, OwnedFd)> {
        let Terminal { ours, theirs } = Terminal::open()?;
        let probe = ioctl_tiocgptpeer(&ours, Terminal::FLAGS)?;
        ioctl_fionbio(&probe, true)?;
        let keyboard = Keyboard {
            keys: ours,
            probe,
            backlog: Vec::new(),
            typed_at: Some(Instant::now()),
        };
        Ok((keyboard, theirs))
    }

    pub fn type_in(&mut self, bytes: &[u8]) {
        self.backlog.extend(bytes);
        self.typed_at = Some(Instant::now());
    }

    /// Whether the program may have been waiting for us at some time since `moment`.
    pub fn kept_waiting_since(&self, moment: Instant) -> bool {
        self.typed_at.is_none_or(|typed| typed >= moment)
    }

    /// How soon to look again: at once after typing, and more seldom as the program works on.
    pub fn pause(&self) -> Option<Duration> {
        let pause = self.typed_at?.elapsed() / 4;
        Some(pause.clamp(Duration::from_micros(20), Duration::from_millis(2)))
    }

    /// Says, once for each reply, that the program has read everything and is blocked for more.
    ///
    /// The order of the checks matters. A reader that took the last byte and has not yet left
    /// `read` is running, so it fails the second. One that passes all three has nothing to take.
    pub fn starts_waiting(&mut self) -> io::Result<bool> {
        if self.typed_at.is_none() || !self.all_read()? {
            return Ok(false);
        }
        let threads = threads(descendants(usize::MAX));
        let asleep = !threads.iter().any(Task::is_busy);
        let waiting = asleep && (self.has_reader() || threads.iter().any(is_selecting));
        if waiting {
            self.typed_at = None;
        }
        Ok(waiting)
    }

    /// Also passes on more of the backlog, in pieces that fit the terminal's buffer: bytes held up
    /// behind a full one could not be seen.
    fn all_read(&mut self) -> io::Result<bool> {
        const PIECE_BYTES: usize = 2048;
        // Unlike FIONREAD, polling first waits for bytes that are on their way through the kernel.
        let [unread] = wait_for([Some(self.probe.as_fd())], Some(Duration::ZERO))?;
        if unread || self.backlog.is_empty() {
            return Ok(!unread);
        }
        match write(
            &self.keys,
            &self.backlog[..self.backlog.len().min(PIECE_BYTES)],
        ) {
            Ok(taken) => drop(self.backlog.drain(..taken)),
            Err(Errno::AGAIN) => return Ok(false),
            Err(error) => return Err(error.into()),
        }
        self.typed_at = Some(Instant::now());
        Ok(false)
    }

    /// A terminal admits one reader at a time, and turns away another that will not block, even
    /// one that asks for no bytes.
    fn has_reader(&self) -> bool {
        read(&self.probe, &mut [0_u8; 0]) == Err(Errno::AGAIN)
    }

    /// Hangs up, after which every read gives end of file. A read that is under way would fail
    /// instead, so the program is stopped meanwhile, which makes it start that read again.
    pub fn hang_up(self, family: &Family) {
        let began = Instant::now();
        family.signal(libc::SIGSTOP);
        while self.has_reader() && began.elapsed() < Duration::from_secs(5) {
            thread::sleep(Duration::from_micros(50));
        }
        drop(self);
        family.signal(libc::SIGCONT);
    }
}

/// Whether a thread is blocked in `select` or `poll`, for its standard input to be readable.
fn is_selecting(thread: &Task) -> bool {
    #[cfg(target_arch = "x86_64")]
    const CALLS: [&[libc::c_long]; 2] = [
        &[libc::SYS_select, libc::SYS_pselect6],
        &[libc::SYS_poll, libc::SYS_ppoll],
    ];
    #[cfg(not(target_arch = "x86_64"))]
    const CALLS: [&[libc::c_long]; 2] = [&[libc::SYS_pselect6], &[libc::SYS_ppoll]];
    let [selects, polls] = CALLS;

    let inspect = || {
        let call = fs::read_to_string(format!("/proc/{}/syscall", thread.id)).ok()?;
        let mut words = call.split(' ');
        let number = words.next()?.parse().ok()?;
        let mut argument = || u64::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok();
        let (first, second) = (argument()?, argument()?);
        let word_at = |address: u64| {
            let mut word = [0; 4];
            let memory = fs::File::open(format!("/proc/{}/mem", thread.id)).ok()?;
            memory.read_exact_at(&mut word, address).ok()?;
            Some(u32::from_ne_bytes(word))
        };
        if selects.contains(&number) {
            return Some(first > 0 && word_at(second)? & 1 == 1);
        }
        let stride = size_of::<libc::pollfd>() as u64;
        let mut polled =
            (0..second.min(16)).map(|index| word_at(first.wrapping_add(index * stride)));
        Some(polls.contains(&number) && polled.any(|fd| fd == Some(0)))
    };
    inspect().unwrap_or(false)
}
