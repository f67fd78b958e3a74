//! gridmark's end of a warden: sends it a job and collects what the program prints.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::Child;

use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, memfd_create};
use rustix::io::ioctl_fionbio;

use super::error::{Context, Failure};
use super::scratch::Yard;
use super::sys::{Terminal, wait_for};
use super::wire::{Channel, Event, Greeting, Order, Plan, Request};
use super::{Job, Layer, Limit, Observation, Reply, SandboxError, Status, WARDEN, helper};

const TALK: &str = "talk to the process that watches a run";
const READ: &str = "read a program's output";

pub struct Warden {
    channel: Channel,
    process: Child,
    /// How many of the protected paths it has been told.
    told: usize,
}

impl Warden {
    pub fn start(plan: &Plan, yard: &Yard) -> Result<(Warden, Vec<Layer>), SandboxError> {
        let spawn = || -> io::Result<Warden> {
            let (ours, theirs) = UnixStream::pair()?;
            let process = helper(WARDEN)
                .stdin(OwnedFd::from(theirs))
                .stdout(yard.lease()?)
                .spawn()?;
            Ok(Warden {
                channel: Channel(ours),
                process,
                told: 0,
            })
        };
        let warden = spawn().cannot("start a process")?;
        warden.channel.send(plan, &[]).cannot(TALK)?;
        let (greeting, _) = warden.channel.receive::<Greeting>().cannot(TALK)?;
        Ok((warden, greeting?))
    }

    pub fn run(
        &mut self,
        job: &Job,
        protected: &[OsString],
        stdin: &[u8],
    ) -> Result<Observation, SandboxError> {
        let input = sealed_file(stdin).cannot("store a program's input")?;
        // We keep the writing ends open, so that only the warden's word ends the wait.
        let (stdout, stdout_end) = io::pipe().cannot("make a pipe")?;
        let (stderr, stderr_end) = io::pipe().cannot("make a pipe")?;
        let fds = [input.as_fd(), stdout_end.as_fd(), stderr_end.as_fd()];
        self.order(job, protected, &fds)?;
        let stdout = Capture::new(stdout.into(), job)?;
        let stderr = Capture::new(stderr.into(), job)?;
        self.follow(stdout, Some(stderr), &mut |_| Reply::EndInput)
    }

    pub fn converse(
        &mut self,
        job: &Job,
        protected: &[OsString],
        answer: &mut dyn FnMut(&[u8]) -> Reply,
    ) -> Result<Observation, SandboxError> {
        let screen = Terminal::open().cannot("open a terminal")?;
        self.order(job, protected, &[screen.theirs.as_fd()])?;
        self.follow(Capture::new(screen.ours, job)?, None, answer)
    }

    fn order(
        &mut self,
        job: &Job,
        protected: &[OsString],
        fds: &[BorrowedFd],
    ) -> Result<(), Failure> {
        let request = Request {
            program: job.program.into(),
            args: job.args.clone(),
            env: job.env.to_vec(),
            readable: job.readable.iter().map(Into::into).collect(),
            protect: protected[self.told..].to_vec(),
            scratch: job.scratch.into(),
            folder: job.folder.into(),
            limits: job.limits,
        };
        self.told = protected.len();
        let order = Order::Run(Box::new(request));
        self.channel.send(&order, fds).cannot(TALK)
    }

    fn reply(&self, reply: Reply) -> Result<(), Failure> {
        self.channel.send(&Order::Reply(reply), &[]).cannot(TALK)
    }

    /// Collects output and answers prompts until the warden says that the run is over.
    fn follow(
        &self,
        mut stdout: Capture,
        mut stderr: Option<Capture>,
        answer: &mut dyn FnMut(&[u8]) -> Reply,
    ) -> Result<Observation, SandboxError> {
        let mut answered = 0;
        let mut flooded = false;
        loop {
            let fds = [
                Some(self.channel.as_fd()),
                stdout.source(),
                stderr.as_ref().and_then(Capture::source),
            ];
            let [spoke, ..] = wait_for(fds, None).cannot(READ)?;
            // Whatever was printed before the warden spoke is read here, before we act on its word.
            let overflowed = stdout.drain()? | stderr.as_mut().map_or(Ok(false), Capture::drain)?;
            if overflowed && !flooded {
                flooded = true;
                self.reply(Reply::Stop)?;
            }
            if !spoke {
                continue;
            }
            match self.channel.receive().cannot(TALK)?.0 {
                Event::Waiting if flooded => {}
                Event::Waiting => {
                    self.reply(answer(&stdout.bytes[answered..]))?;
                    answered = stdout.bytes.len();
                }
                Event::Ended(ending) => {
                    let (mut status, usage) = ending?;
                    if flooded {
                        status = Status::Exceeded(Limit::Output);
                    }
                    return Ok(Observation {
                        status,
                        usage,
                        stdout: stdout.into_bytes(),
                        stderr: stderr.map(Capture::into_bytes).unwrap_or_default(),
                    });
                }
            }
        }
    }
}

impl Drop for Warden {
    fn drop(&mut self) {
        // At the end of its input a warden kills its run, if it has one, and exits.
        let _ = self.channel.0.shutdown(std::net::Shutdown::Both);
        let _ = self.process.wait();
    }
}

/// A file in memory that nobody can change. Unlike a pipe it needs no feeding, and cannot break.
fn sealed_file(contents: &[u8]) -> io::Result<File> {
    let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
    let mut file = File::from(memfd_create("stdin", flags)?);
    file.write_all(contents)?;
    file.rewind()?;
    fcntl_add_seals(
        &file,
        SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK,
    )?;
    Ok(file)
}

/// One stream of output, read up to one byte past its limit.
struct Capture {
    source: io::Take<File>,
    bytes: Vec<u8>,
}

impl Capture {
    fn new(source: OwnedFd, job: &Job) -> Result<Capture, Failure> {
        ioctl_fionbio(&source, true).cannot(READ)?;
        Ok(Capture {
            source: File::from(source).take(job.limits.output_bytes.saturating_add(1)),
            bytes: Vec::new(),
        })
    }

    fn overflowed(&self) -> bool {
        self.source.limit() == 0
    }

    fn source(&self) -> Option<BorrowedFd<'_>> {
        (!self.overflowed()).then(|| self.source.get_ref().as_fd())
    }

    /// Reads all that there is now, and says whether it passes the limit.
    fn drain(&mut self) -> Result<bool, Failure> {
        match self.source.read_to_end(&mut self.bytes) {
            Err(error) if error.kind() != io::ErrorKind::WouldBlock => Err(error).cannot(READ),
            _ => Ok(self.overflowed()),
        }
    }

    fn into_bytes(mut self) -> Vec<u8> {
        if self.overflowed() {
            self.bytes.pop();
        }
        self.bytes
    }
}
