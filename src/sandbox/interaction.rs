//! Joins a submission to an interactor, as Kattis does: each reads what the other prints.
//!
//! gridmark relays the bytes and keeps every reading end open, so neither program gets SIGPIPE.
//! A program's input ends only after the other's run has, so it is certain which ended first.

use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::PollFlags;
use rustix::io::ioctl_fionbio;

use super::capture::{Capture, read_available};
use super::client::Client;
use super::error::{Context, Result, SandboxError};
use super::job::{Job, Reply};
use super::monitor::WALL_FACTOR;
use super::observation::{Limit, Observation, Status};
use super::protocol::{Event, Instruction, Request};
use super::sys::wait_for_events;

/// How an interactor accepts a submission. After any other end, the submission's no longer matters.
const ACCEPTED: Status = Status::Exited(42);

/// How much one program may write before the other reads any: the size of Kattis's pipes.
const BUFFER_BYTES: usize = 1 << 20;
const TRANSCRIPT_BYTES: usize = 64 << 10;

/// How often the supervisors are told that bytes are moving: more often than they take samples.
const NOTICE_INTERVAL: Duration = Duration::from_millis(5);

const RELAY: &str = "pass bytes between a program and its interactor";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Submission,
    Interactor,
}

/// What two joined runs did. What they sent is in the transcript, and not in their `stdout`.
#[derive(Debug)]
pub struct Interaction {
    /// It was killed if the interactor ended first and did not accept it.
    pub submission: Observation,
    pub interactor: Observation,
    pub ended_first: Side,
    /// The last turns, in order.
    pub transcript: Vec<(Side, Vec<u8>)>,
    /// How much was sent before the transcript begins.
    pub omitted_bytes: u64,
}

pub fn interact(
    submission: (&mut Client, &Job),
    interactor: (&mut Client, &Job),
) -> Result<Interaction> {
    // The interactor outwaits the submission, so that a deadlock is the submission's time-out.
    let mut patient = interactor.1.clone();
    let longest_wait = submission.1.limits.wall.saturating_mul(WALL_FACTOR);
    patient.limits.wall = patient.limits.wall.saturating_add(longest_wait);
    let mut interactor = Party::start(Side::Interactor, interactor.0, &patient)?;
    let mut submission = Party::start(Side::Submission, submission.0, submission.1)?;

    let mut transcript = Transcript::default();
    let mut ended_first = None;
    let mut last_notice = Instant::now();
    while interactor.is_running() || submission.is_running() {
        let ([a, b, c, d], [e, f, g, h]) = (
            interactor.awaited(&submission),
            submission.awaited(&interactor),
        );
        let ready = wait_for_events([a, b, c, d, e, f, g, h], None).cannot(RELAY)?;
        let ready = ready.as_chunks().0;
        let moved = interactor.serve(ready[0], &mut submission, &mut transcript)?
            | submission.serve(ready[1], &mut interactor, &mut transcript)?;
        if moved && last_notice.elapsed() >= NOTICE_INTERVAL {
            last_notice = Instant::now();
            interactor.instruct(Instruction::PeerBusy)?;
            submission.instruct(Instruction::PeerBusy)?;
        }
        match (ended_first, &interactor.ending) {
            (None, Some(ending)) => {
                ended_first = Some(Side::Interactor);
                if ending.status != ACCEPTED {
                    submission.instruct(Instruction::Reply(Reply::Stop))?;
                }
            }
            (None, None) if !submission.is_running() => ended_first = Some(Side::Submission),
            _ => {}
        }
    }
    match (submission.finish(), interactor.finish(), ended_first) {
        (Some(submission), Some(interactor), Some(ended_first)) => Ok(Interaction {
            submission,
            interactor,
            ended_first,
            transcript: transcript.turns.into(),
            omitted_bytes: transcript.omitted_bytes,
        }),
        _ => unreachable!("the loop ends only once both runs have"),
    }
}

/// One of the two runs, and our ends of its streams.
struct Party<'a> {
    side: Side,
    client: &'a Client,
    /// `None` once its input has been ended.
    stdin: Option<PipeWriter>,
    stdout: PipeReader,
    stderr: Capture,
    /// The program's ends, held so that no pipe breaks when it closes them.
    _far_ends: [OwnedFd; 3],
    /// Sent to it, and not yet taken by its pipe.
    inbox: VecDeque<u8>,
    ending: Option<Observation>,
}

impl<'a> Party<'a> {
    fn start(side: Side, client: &'a mut Client, job: &Job) -> Result<Self> {
        let pipe = || io::pipe().cannot("make a pipe");
        let ((far_in, stdin), (stdout, far_out), (stderr, far_err)) = (pipe()?, pipe()?, pipe()?);
        ioctl_fionbio(&stdin, true).cannot(RELAY)?;
        ioctl_fionbio(&stdout, true).cannot(RELAY)?;
        let far_ends: [OwnedFd; 3] = [far_in.into(), far_out.into(), far_err.into()];
        let request = Request {
            has_peer: true,
            ..job.into()
        };
        client.start(request, &far_ends.each_ref().map(AsFd::as_fd))?;
        Ok(Party {
            side,
            client,
            stdin: Some(stdin),
            stdout,
            stderr: Capture::new(stderr, job.limits.output_bytes)?,
            _far_ends: far_ends,
            inbox: VecDeque::new(),
            ending: None,
        })
    }

    fn is_running(&self) -> bool {
        self.ending.is_none()
    }

    fn instruct(&self, instruction: Instruction) -> Result<()> {
        match self.is_running() {
            true => self.client.instruct(instruction),
            false => Ok(()),
        }
    }

    /// What to wait on: an event, stdout, stderr, and room in stdin.
    fn awaited(&self, peer: &Party) -> [Option<(BorrowedFd<'_>, PollFlags)>; 4] {
        let stdout = (peer.inbox.len() < BUFFER_BYTES).then(|| self.stdout.as_fd());
        let stdin = self.stdin.as_ref().filter(|_| !self.inbox.is_empty());
        [
            Some((self.client.as_fd(), PollFlags::IN)),
            stdout.map(|fd| (fd, PollFlags::IN)),
            self.stderr.source().map(|fd| (fd, PollFlags::IN)),
            stdin.map(|pipe| (pipe.as_fd(), PollFlags::OUT)),
        ]
        .map(|awaited| awaited.filter(|_| self.is_running()))
    }

    /// Deals with what is ready of the four that were awaited, and says whether bytes moved.
    fn serve(
        &mut self,
        [has_event, has_output, has_errors, has_room]: [bool; 4],
        peer: &mut Party,
        transcript: &mut Transcript,
    ) -> Result<bool> {
        match has_event.then(|| self.client.next_event()).transpose()? {
            Some(Event::Ended(ending)) => self.end(ending)?,
            Some(Event::Busy) => peer.instruct(Instruction::PeerBusy)?,
            Some(Event::Waiting) | None => {}
        }
        let just_ended = has_event && !self.is_running();
        if has_errors || just_ended {
            self.stderr.drain()?;
            if self.stderr.overflowed() {
                self.instruct(Instruction::OutputExceeded)?;
            }
        }
        if has_output || just_ended {
            let mut sent = Vec::new();
            read_available((&self.stdout).take(BUFFER_BYTES as u64), &mut sent)?;
            if peer.is_running() {
                peer.inbox.extend(&sent);
            }
            // What is printed to a program that has ended must not push the talk itself out.
            if peer.is_running() || transcript.has_room_for(&sent) {
                transcript.add(self.side, &sent);
            }
            peer.feed(self.is_running())?;
        }
        if has_room {
            self.feed(peer.is_running())?;
        }
        Ok(has_output || has_room)
    }

    fn end(&mut self, ending: Result<Observation>) -> Result<()> {
        self.inbox.clear();
        self.ending = Some(ending.map_err(|error| match (error, self.side) {
            (SandboxError::NotExecutable(cause), Side::Interactor) => {
                SandboxError::Machine(format!("cannot start the interactor: {cause}"))
            }
            (error, _) => error,
        })?);
        Ok(())
    }

    /// Moves what fits from the inbox to the program, and ends its input if no more can come.
    fn feed(&mut self, more_may_come: bool) -> Result<()> {
        if let Some(stdin) = self.stdin.as_mut().filter(|_| !self.inbox.is_empty()) {
            match stdin.write(self.inbox.as_slices().0) {
                Ok(taken) => drop(self.inbox.drain(..taken)),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                Err(error) => return Err(error).cannot(RELAY),
            }
        }
        if self.inbox.is_empty() && !more_may_come {
            self.stdin = None;
        }
        Ok(())
    }

    fn finish(self) -> Option<Observation> {
        let mut seen = self.ending?;
        if self.stderr.overflowed() {
            seen.status = Status::Exceeded(Limit::Output);
        }
        seen.stderr = self.stderr.into_bytes();
        Some(seen)
    }
}

/// The last `TRANSCRIPT_BYTES` that were sent.
#[derive(Default)]
struct Transcript {
    turns: VecDeque<(Side, Vec<u8>)>,
    bytes: usize,
    omitted_bytes: u64,
}

impl Transcript {
    fn has_room_for(&self, sent: &[u8]) -> bool {
        self.bytes + sent.len() <= TRANSCRIPT_BYTES
    }

    fn add(&mut self, side: Side, sent: &[u8]) {
        match self.turns.back_mut() {
            _ if sent.is_empty() => {}
            Some((last, turn)) if *last == side => turn.extend(sent),
            _ => self.turns.push_back((side, sent.to_vec())),
        }
        self.bytes += sent.len();
        while self.bytes > TRANSCRIPT_BYTES
            && let Some((_, oldest)) = self.turns.front_mut()
        {
            let cut = oldest.len().min(self.bytes - TRANSCRIPT_BYTES);
            oldest.drain(..cut);
            self.turns.pop_front_if(|(_, turn)| turn.is_empty());
            self.bytes -= cut;
            self.omitted_bytes += cut as u64;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transcript_joins_one_sides_pieces_and_keeps_only_its_end() {
        let mut transcript = Transcript::default();
        transcript.add(Side::Interactor, b"first");
        transcript.add(Side::Submission, &[b'x'; TRANSCRIPT_BYTES]);
        transcript.add(Side::Interactor, b"la");
        transcript.add(Side::Submission, b"");
        transcript.add(Side::Interactor, b"st");
        let kept = [
            (Side::Submission, vec![b'x'; TRANSCRIPT_BYTES - 4]),
            (Side::Interactor, b"last".to_vec()),
        ];
        assert!(transcript.turns == kept);
        assert_eq!(transcript.omitted_bytes, 9);
    }
}
