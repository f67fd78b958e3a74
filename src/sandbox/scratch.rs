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

use rustix::fs::{Access, access};

use super::error::{Context, Result, SandboxError};
use super::{helper, tree};

/// Names the folder to the cleaner. With the path as an argument, `pkill -f gridmark` would kill it.
const ROOT_VARIABLE: &str = "GRIDMARK_SCRATCH";

/// A fresh folder, removed when dropped.
pub struct Scratch {
    path: PathBuf,
    _root: Arc<ScratchRoot>,
}

impl Scratch {
    pub(super) fn new(root: &Arc<ScratchRoot>) -> Result<Scratch> {
        // All names are equally long, so that a program's stack has the same addresses in every run.
        let number = root.made.fetch_add(1, Ordering::Relaxed);
        let path = root.path.join(format!("{number:08}"));
        fs::create_dir(&path).cannot(&format!("make the folder {}", path.display()))?;
        Ok(Scratch {
            path,
            _root: Arc::clone(root),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // The cleaner tries again.
        let _ = tree::remove(&self.path);
    }
}

/// The private temporary folder that holds every `Scratch`.
///
/// A cleaner process reads a pipe that gridmark and each supervisor hold open, and removes the folder
/// once they have all gone.
pub struct ScratchRoot {
    path: PathBuf,
    made: AtomicU64,
    keep_alive: Option<PipeWriter>,
    cleaner: Child,
}

impl ScratchRoot {
    pub fn new() -> Result<ScratchRoot> {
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
        if !allows_execution(folder.path()).cannot(&action)? {
            return Err(SandboxError::Machine(format!(
                "programs cannot run in {}, which is mounted noexec: set TMPDIR to another folder",
                temp.display()
            )));
        }
        let (watched, keep_alive) = io::pipe().cannot("make a pipe")?;
        let cleaner = helper::command(helper::CLEANER)
            .cannot("start a process")?
            .env(ROOT_VARIABLE, folder.path())
            .stdin(watched)
            .stdout(Stdio::null())
            .process_group(0)
            .spawn()
            .cannot("start a process")?;
        Ok(ScratchRoot {
            path: folder.keep(),
            made: AtomicU64::new(0),
            keep_alive: Some(keep_alive),
            cleaner,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The folder stays for as long as this is open.
    pub fn keep_alive(&self) -> io::Result<PipeWriter> {
        let pipe = self.keep_alive.as_ref().ok_or(io::ErrorKind::BrokenPipe)?;
        pipe.try_clone()
    }
}

impl Drop for ScratchRoot {
    fn drop(&mut self) {
        self.keep_alive = None;
        let _ = self.cleaner.wait();
    }
}

fn allows_execution(folder: &Path) -> io::Result<bool> {
    let file = tempfile::NamedTempFile::new_in(folder)?;
    fs::set_permissions(&file, Permissions::from_mode(0o700))?;
    Ok(access(file.path(), Access::EXEC_OK).is_ok())
}

pub fn cleaner_main() -> i32 {
    helper::detach();
    let Some(root) = env::var_os(ROOT_VARIABLE) else {
        return 2;
    };
    let removed =
        io::copy(&mut io::stdin(), &mut io::sink()).and_then(|_| tree::remove(root.as_ref()));
    i32::from(removed.is_err())
}
