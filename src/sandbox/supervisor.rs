//! The helper process that starts, watches and ends runs, one at a time.
//!
//! It has one thread whenever it forks, and little memory, so that a program's peak is its own.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::process::{setsid, umask};

use super::error::Result;
use super::observation::Observation;
use super::protocol::{Channel, Config, Event, Features, Instruction, Request};

/// The part of a supervisor that differs between the back ends.
pub trait Runner: Sized {
    fn new(config: &Config) -> Result<(Self, Features)>;

    /// Returns once no process of the run is left. `fds` came with the request.
    fn run(
        &mut self,
        channel: &Channel,
        request: &Request,
        fds: Vec<OwnedFd>,
    ) -> Result<Observation>;
}

/// Serves gridmark, on the socket that is its standard input, until gridmark has gone.
pub fn serve<R: Runner>() -> io::Result<()> {
    // In a session of its own it outlives Ctrl-C, and can then kill its run.
    setsid()?;
    umask(0o022.into());
    let channel = Channel(UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?));
    let (config, _) = channel.receive::<Config>()?;
    let (mut runner, features) = match R::new(&config) {
        Ok(ready) => ready,
        Err(error) => return channel.send(&Result::<Features>::Err(error), &[]),
    };
    channel.send(&Result::Ok(features), &[])?;
    loop {
        if let (Instruction::Run(request), fds) = channel.receive()? {
            let ending = runner.run(&channel, &request, fds);
            channel.send(&Event::Ended(ending), &[])?;
        }
    }
}
