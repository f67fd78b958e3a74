//! A program that is ready to run.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::sandbox::{Job, Limits, Scratch, Tool};

pub struct Program {
    /// Holds the built copy for as long as the program lives.
    pub(super) _scratch: Scratch,
    pub(super) root: PathBuf,
    pub(super) access: Access,
    pub(super) start: Start,
}

/// What a program needs of the machine, beyond what every one gets.
#[derive(Clone, Debug, Default)]
pub(super) struct Access {
    pub readable: Vec<PathBuf>,
    pub env: Vec<(String, OsString)>,
}

/// How to start a program.
#[derive(Clone, Debug, Default)]
pub(super) struct Start {
    pub executable: PathBuf,
    pub args: Vec<OsString>,
    /// The same command, as its author would type it.
    pub typed: String,
    /// The folder of its `main`, relative to the root.
    pub home: PathBuf,
    /// Whether it is machine code, which valgrind can check.
    pub native: bool,
}

impl Access {
    pub fn add(&mut self, tool: &Tool) {
        let new = tool.readable.iter().filter(|p| !self.readable.contains(p));
        self.readable.extend(new.cloned().collect::<Vec<_>>());
        for (name, value) in &tool.env {
            match self.env.iter_mut().find(|(known, _)| known == name) {
                Some((_, path)) if name == "PATH" => *path = [&**value, path].join(":".as_ref()),
                Some(_) => {}
                None => self.env.push((name.clone(), value.clone())),
            }
        }
    }
}

impl Program {
    /// The root of the built copy of the submission.
    pub fn files(&self) -> &Path {
        &self.root
    }

    /// The folder of the program's `main`, relative to [`files`](Self::files).
    pub fn home(&self) -> &Path {
        &self.start.home
    }

    /// The command that its author would type to run it.
    pub fn typed(&self) -> &str {
        &self.start.typed
    }

    /// A message without the copy's temporary path, as it would read at the author's desk.
    pub fn as_at_home(&self, message: &[u8]) -> Vec<u8> {
        let root = format!("{}/", self.root.display());
        crate::text::replace(message, root.as_bytes(), b"").into_owned()
    }

    pub fn is_native(&self) -> bool {
        self.start.native
    }

    /// The same program, always given these arguments first.
    pub fn with_args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.start.args.extend(args.into_iter().map(Into::into));
        self
    }

    pub fn job<'a>(&'a self, scratch: &'a Path, folder: &'a Path, limits: Limits) -> Job<'a> {
        Job {
            args: self.start.args.clone(),
            env: &self.access.env,
            readable: &self.access.readable,
            folder,
            ..Job::new(&self.start.executable, scratch, limits)
        }
    }

    /// Makes a writable copy of the submission's files. A link that its build made is left out.
    pub fn copy_into(&self, folder: &Path) -> io::Result<()> {
        for entry in WalkDir::new(&self.root).follow_root_links(false) {
            let entry = entry?;
            let copy = folder.join(
                entry
                    .path()
                    .strip_prefix(&self.root)
                    .unwrap_or(entry.path()),
            );
            if entry.file_type().is_dir() {
                fs::create_dir_all(copy)?;
            } else if entry.file_type().is_file() && entry.path() != self.start.executable {
                fs::write(copy, fs::read(entry.path())?)?;
            }
        }
        Ok(())
    }
}
