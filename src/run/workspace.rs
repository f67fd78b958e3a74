//! The folder that a program runs in.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::error::GradeError;
use crate::sandbox::{Job, Limits, Sandbox, Scratch};
use crate::submission::Program;
use crate::suite::{Case, Suite};

/// A scratch folder for one run, removed when this is dropped.
pub struct Workspace<'a> {
    pub sandbox: &'a Sandbox,
    scratch: Scratch,
    /// The working folder: the scratch folder, or one inside it.
    folder: PathBuf,
}

impl<'a> Workspace<'a> {
    pub fn empty(sandbox: &'a Sandbox) -> Result<Self, GradeError> {
        let scratch = sandbox.scratch()?;
        let folder = scratch.path().to_owned();
        Ok(Self {
            sandbox,
            scratch,
            folder,
        })
    }

    /// All that the program may write to.
    pub fn root(&self) -> &Path {
        self.scratch.path()
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Makes a folder below the working folder, and works there from now on.
    pub fn enter(&mut self, folder: &Path) -> io::Result<()> {
        self.folder.extend(folder);
        fs::create_dir_all(&self.folder)
    }

    /// Writes the files that a case starts with.
    pub fn place_files(&self, suite: &Suite, case: &Case) -> Result<(), GradeError> {
        for (name, contents) in &case.files {
            self.write(name, &suite.bytes(contents)?)?;
        }
        Ok(())
    }

    /// Only for use before a program has run here, as it follows links.
    pub fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let path = self.folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
        fs::write(path, bytes)
    }

    /// At most `most` bytes of a file that the program left.
    pub fn read(&self, name: &str, most: u64) -> io::Result<Vec<u8>> {
        read_saved(&self.folder, name, most)
    }

    pub fn job<'j>(&'j self, program: &'j Program, args: &[String], limits: Limits) -> Job<'j> {
        let mut job = program.job(self.root(), &self.folder, limits);
        job.args.extend(args.iter().map(Into::into));
        job
    }
}

/// Reads a file that a program left. We are outside the sandbox, so links are not followed.
pub fn read_saved(folder: &Path, name: &str, most: u64) -> io::Result<Vec<u8>> {
    let path = folder.canonicalize()?.join(name);
    if path.canonicalize()? != path || !path.is_file() {
        return Err(io::ErrorKind::NotFound.into());
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}
