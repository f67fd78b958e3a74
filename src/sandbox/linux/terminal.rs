//! The terminals of a conversation, and knowing when a program waits at the one that it reads.
//!
//! It reads from one terminal and prints to another, so hanging the first up ends only its input.

use std::os::fd::{AsFd, OwnedFd};
use std::time::{Duration, Instant};
use std::{io, thread};

use rustix::fs::{Stat, fstat};
use rustix::io::{Errno, ioctl_fionbio, read, write};
use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};
use rustix::termios::{OptionalActions, Winsize, tcgetattr, tcsetattr, tcsetwinsize};

use super::blocked::is_reading;
use super::processes::{ProcStat, ProcessTree, descendants, threads};
use crate::sandbox::sys::wait_for;

const FLAGS: OpenptFlags = OpenptFlags::RDWR
    .union(OpenptFlags::NOCTTY)
    .union(OpenptFlags::CLOEXEC);

/// Our side, which never blocks, and the program's side of a pseudo-terminal that passes bytes as
/// they are: no echo, no line editing, no CRLF.
pub fn open_terminal() -> io::Result<(OwnedFd, OwnedFd)> {
    let ours = openpt(FLAGS)?;
    unlockpt(&ours)?;
    ioctl_fionbio(&ours, true)?;
    let theirs = ioctl_tiocgptpeer(&ours, FLAGS)?;
    let mut settings = tcgetattr(&theirs)?;
    settings.make_raw();
    tcsetattr(&theirs, OptionalActions::Now, &settings)?;
    let size = Winsize {
        ws_row: 50,
        ws_col: 120,
        ws_xpixel: 0,
        ws_ypixel: 0,
    };
    tcsetwinsize(&theirs, size)?;
    Ok((ours, theirs))
}

pub struct InputTerminal {
    ours: OwnedFd,
    /// The program's side, opened again so that it does not block.
    probe: OwnedFd,
    file: Stat,
    /// Typed, but not yet taken by the terminal.
    backlog: Vec<u8>,
    /// When we last typed, or `None` while gridmark owes us a reply.
    typed_at: Option<Instant>,
}

impl InputTerminal {
    /// Also gives the program's standard input.
    pub fn open() -> io::Result<(InputTerminal, OwnedFd)> {
        let (ours, theirs) = open_terminal()?;
        let probe = ioctl_tiocgptpeer(&ours, FLAGS)?;
        ioctl_fionbio(&probe, true)?;
        let terminal = InputTerminal {
            ours,
            file: fstat(&theirs)?,
            probe,
            backlog: Vec::new(),
            typed_at: Some(Instant::now()),
        };
        Ok((terminal, theirs))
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
        let asleep = !threads.iter().any(ProcStat::is_busy);
        let reads_here = |thread| is_reading(thread, &self.file);
        let waiting = asleep && (self.has_reader() || threads.iter().any(reads_here));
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
            &self.ours,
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
    pub fn hang_up(self, processes: &ProcessTree) {
        let began = Instant::now();
        processes.signal(libc::SIGSTOP);
        while self.has_reader() && began.elapsed() < Duration::from_secs(5) {
            thread::sleep(Duration::from_micros(50));
        }
        drop(self);
        processes.signal(libc::SIGCONT);
    }
}
