//! Folders for programs to write in, and their removal however gridmark ends.

use std::env;
use std::fs::{self, Permissions};
use std::io::{self, PipeWriter};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustix::fs::{StatVfsMountFlags, statvfs};

use super::error::Context;
use super::{JANITOR, SandboxError, helper, tree};

/// Names the folder to the janitor. As an argument it would make it a match for `pkill -f gridmark`.
const YARD_VARIABLE: &str = "GRIDMARK_YARD";

/// A fresh folder, removed when dropped.
pub struct Scratch {
    path: PathBuf,
    _yard: Arc<Yard>,
}

impl Scratch {
    pub(super) fn new(yard: &Arc<Yard>) -> Result<Scratch, SandboxError> {
        // All names are equally long, so that a program's stack lies alike in every run.
        let number = yard.made.fetch_add(1, Ordering::Relaxed);
        let path = yard.path.join(format!("{number:08}"));
        fs::create_dir(&path).cannot(&format!("make the folder {}", path.display()))?;
        Ok(Scratch {
            path,
            _yard: Arc::clone(yard),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // The janitor tries again.
        let _ = tree::remove(&self.path);
    }
}

/// The private temporary folder that holds every `Scratch`.
///
/// A janitor process reads a pipe that gridmark and each warden hold open, and removes the folder
/// once they have all gone.
pub struct Yard {
    path: PathBuf,
    made: AtomicU64,
    lease: Option<PipeWriter>,
    janitor: Child,
}

impl Yard {
    pub fn new() -> Result<Yard, SandboxError> {
        let temp = env::temp_dir();
        let action = format!(
            "make a folder in {} (set TMPDIR to use another place)",
            temp.display()
        );
        let folder = tempfile::Builder::new()
            .prefix("gridmark-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(temp.canonicalize().cannot(&action)?)
            .cannot(&action)?;
        let mount = statvfs(folder.path()).cannot(&action)?;
        if mount.f_flag.contains(StatVfsMountFlags::NOEXEC) {
            return Err(SandboxError::Machine(format!(
                "programs cannot run in {}, which is mounted noexec: set TMPDIR to another folder",
                temp.display()
            )));
        }
        let (watched, lease) = io::pipe().cannot("make a pipe")?;
        let janitor = helper(JANITOR)
            .env(YARD_VARIABLE, folder.path())
            .stdin(watched)
            .stdout(Stdio::null())
            .process_group(0)
            .spawn()
            .cannot("start a process")?;
        Ok(Yard {
            path: folder.keep(),
            made: AtomicU64::new(0),
            lease: Some(lease),
            janitor,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The folder stays for as long as this is open.
    pub fn lease(&self) -> io::Result<PipeWriter> {
        let lease = self.lease.as_ref().ok_or(io::ErrorKind::BrokenPipe)?;
        lease.try_clone()
    }
}

impl Drop for Yard {
    fn drop(&mut self) {
        self.lease = None;
        let _ = self.janitor.wait();
    }
}

pub fn janitor_main() -> i32 {
    super::warden::detach(JANITOR);
    let Some(yard) = env::var_os(YARD_VARIABLE) else {
        return 2;
    };
    let removed =
        io::copy(&mut io::stdin(), &mut io::sink()).and_then(|_| tree::remove(yard.as_ref()));
    i32::from(removed.is_err())
}
