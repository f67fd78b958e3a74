//! Chooses between the two back ends, and is the only file that names them.

use std::fs::File;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::{env, io};

use super::error::{Context, Result, SandboxError};
#[cfg(target_os = "linux")]
use super::linux;
use super::{portable, supervisor};

/// Set to `portable`, it selects that back end on Linux too, so that it can be tested there.
const VARIABLE: &str = "GRIDMARK_BACKEND";

#[derive(Clone, Copy)]
pub enum Backend {
    #[cfg(target_os = "linux")]
    Linux,
    Portable,
}

impl Backend {
    pub fn choose() -> Result<Backend> {
        let name = env::var_os(VARIABLE).unwrap_or_default();
        match name.as_encoded_bytes() {
            #[cfg(target_os = "linux")]
            b"" => Ok(Backend::Linux),
            b"portable" => Ok(Backend::Portable),
            _ if name.is_empty() => Ok(Backend::Portable),
            _ => Err(SandboxError::Machine(format!(
                "{VARIABLE} is {name:?}: set it to \"portable\", or unset it"
            ))),
        }
    }

    /// Makes this process a supervisor.
    pub fn supervise(self) -> io::Result<()> {
        match self {
            #[cfg(target_os = "linux")]
            Backend::Linux => supervisor::serve::<linux::LinuxRunner>(),
            Backend::Portable => supervisor::serve::<portable::PortableRunner>(),
        }
    }

    /// A file for a program's standard input. Unlike a pipe it needs no feeding, and cannot break.
    pub fn input_file(self, contents: &[u8], scratch_root: &Path) -> Result<File> {
        let file = match self {
            #[cfg(target_os = "linux")]
            Backend::Linux => linux::input_file(contents),
            Backend::Portable => portable::input_file(contents, scratch_root),
        };
        file.cannot("store a program's input")
    }

    /// Our side and the program's side of a terminal for a conversation.
    pub fn terminal(self) -> Result<(OwnedFd, OwnedFd)> {
        match self {
            #[cfg(target_os = "linux")]
            Backend::Linux => linux::open_terminal().cannot("open a terminal"),
            Backend::Portable => Err(SandboxError::Unsupported(
                "a conversation needs to know when the program waits for input, \
                 which gridmark can see only on Linux"
                    .into(),
            )),
        }
    }
}
