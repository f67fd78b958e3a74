//! Collects one stream of a program's output, within its limit.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::io::ioctl_fionbio;

use super::error::{Context, Result};

pub const READ: &str = "read a program's output";

pub struct Capture {
    /// Ends one byte past the limit.
    source: io::Take<File>,
    bytes: Vec<u8>,
}

impl Capture {
    pub fn new(source: impl Into<OwnedFd>, limit: u64) -> Result<Capture> {
        let source = File::from(source.into());
        ioctl_fionbio(&source, true).cannot(READ)?;
        Ok(Capture {
            source: source.take(limit.saturating_add(1)),
            bytes: Vec::new(),
        })
    }

    pub fn overflowed(&self) -> bool {
        self.source.limit() == 0
    }

    /// What to wait on for more, unless no more is wanted.
    pub fn source(&self) -> Option<BorrowedFd<'_>> {
        (!self.overflowed()).then(|| self.source.get_ref().as_fd())
    }

    /// Reads all that there is now.
    pub fn drain(&mut self) -> Result<()> {
        read_available(&mut self.source, &mut self.bytes)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        if self.overflowed() {
            self.bytes.pop();
        }
        self.bytes
    }
}

/// Appends what a source that does not block holds now.
pub fn read_available(mut source: impl Read, bytes: &mut Vec<u8>) -> Result<()> {
    match source.read_to_end(bytes) {
        Err(error) if error.kind() != io::ErrorKind::WouldBlock => Err(error).cannot(READ),
        _ => Ok(()),
    }
}
