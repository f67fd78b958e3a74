//! Lets supervisors take turns, so that one can set a run up while another's program runs.

use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use super::error::{Context, Result};
use super::protocol::{Config, Request};

/// A lock on a file that no run can open. The kernel releases it if its holder dies.
pub struct TurnLock(File);

/// While this lives, no other run that takes turns starts its program.
pub struct Turn<'a>(&'a File);

impl TurnLock {
    pub fn open(config: &Config) -> Result<TurnLock> {
        let mut options = File::options();
        options.append(true).create(true).mode(0o600);
        let file = options.open(Path::new(&config.scratch_root).join("turn"));
        file.map(TurnLock).cannot("open a lock file")
    }

    /// Waits for the run's turn, if it takes turns. A supervisor's child shares its lock, so the
    /// child may be made early, and wait here while the supervisor waits in [`take`](Self::take).
    pub fn wait(&self, request: &Request) -> Result<()> {
        match request.takes_turns {
            true => self.0.lock().cannot("wait for another run to end"),
            false => Ok(()),
        }
    }

    pub fn take(&self, request: &Request) -> Result<Option<Turn<'_>>> {
        self.wait(request)?;
        Ok(request.takes_turns.then(|| Turn(&self.0)))
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
