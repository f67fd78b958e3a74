//! Runs the steps of one build in the sandbox, and keeps their words.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::program::{Access, Start};
use super::{SubmissionError, Unjudged};
use crate::sandbox::{Job, Limit, Limits, Sandbox, Status, Tool};

/// The CPU time is for the whole build; the others are for each step. The wall time need be no
/// longer, as it leaves out waiting for a CPU.
const LIMITS: Limits = Limits {
    cpu: Duration::from_secs(60),
    wall: Duration::from_secs(60),
    memory_kib: 2 << 20,
    output_bytes: 4 << 20,
    disk_bytes: 512 << 20,
    ..Limits::DEFAULT
};

/// How to start what was built, or `None` for a build that failed.
pub type Made = Result<Option<Start>, SubmissionError>;

pub struct Workshop<'a> {
    sandbox: &'a Sandbox,
    /// The whole of the build's scratch folder.
    pub scratch: PathBuf,
    /// The copy of the submission, inside it.
    pub root: PathBuf,
    pub access: Access,
    pub log: Vec<u8>,
    /// Why the build failed, where the log alone does not say. No step runs once this is set.
    pub stopped: Option<String>,
    limits: Limits,
    cpu_used: Duration,
    names_given: usize,
}

impl<'a> Workshop<'a> {
    pub fn new(sandbox: &'a Sandbox, scratch: &Path, root: PathBuf, seconds: Option<f64>) -> Self {
        let cpu = seconds.map_or(LIMITS.cpu, Duration::from_secs_f64);
        Self {
            sandbox,
            scratch: scratch.to_owned(),
            root,
            access: Access::default(),
            log: Vec::new(),
            stopped: None,
            limits: Limits {
                cpu,
                wall: cpu,
                ..LIMITS
            },
            cpu_used: Duration::ZERO,
            names_given: 0,
        }
    }

    /// Opens the sandbox to a tool, if this machine has it.
    pub fn allow(&mut self, name: &str) -> Option<PathBuf> {
        let tool = Tool::find(name)?;
        self.access.add(&tool);
        Some(tool.path)
    }

    /// Opens the sandbox to the first of these tools that this machine has.
    pub fn need(&mut self, names: &[&str]) -> Result<PathBuf, Unjudged> {
        let found = names.iter().find_map(|name| self.allow(name));
        found.ok_or_else(|| missing_tool(&names.join(" or ")))
    }

    /// Runs one step in a folder of the copy, and says whether it succeeded.
    pub fn run(
        &mut self,
        tool: &Path,
        args: impl IntoIterator<Item = impl AsRef<OsStr>>,
        folder: &Path,
    ) -> Result<bool, SubmissionError> {
        if self.stopped.is_some() {
            return Ok(false);
        }
        let job = Job {
            args: args.into_iter().map(|arg| arg.as_ref().into()).collect(),
            env: &self.access.env,
            readable: &self.access.readable,
            folder: &self.root.join(folder),
            limits: Limits {
                cpu: (self.limits.cpu.saturating_sub(self.cpu_used)).max(Duration::from_millis(10)),
                ..self.limits
            },
            ..Job::new(tool, &self.scratch, self.limits)
        };
        let seen = self.sandbox.run(&job, &[])?;
        self.cpu_used += seen.usage.cpu;
        self.log.extend(seen.stdout.iter().chain(&seen.stderr));
        if let Status::Exceeded(limit) = seen.status {
            self.stopped = Some(format!("the build {}", self.describe(limit)));
        }
        Ok(seen.status == Status::Exited(0))
    }

    fn describe(&self, limit: Limit) -> String {
        let limits = self.limits;
        match limit {
            Limit::Cpu => format!("did not end within {:?} of CPU time", limits.cpu),
            Limit::Wall => format!("did not end within {:?}", limits.wall),
            Limit::Memory => format!("used more than {} MiB of memory", limits.memory_kib >> 10),
            Limit::Output => format!("printed more than {} MiB", limits.output_bytes >> 20),
            Limit::Disk => format!("wrote more than {} MiB", limits.disk_bytes >> 20),
            Limit::Processes => format!("ran more than {} processes", limits.processes),
        }
    }

    /// Tries each way in turn. If all fail, the log is the first's, which is the usual way.
    pub fn first_of<W>(
        &mut self,
        ways: impl IntoIterator<Item = W>,
        mut attempt: impl FnMut(&mut Self, W) -> Result<bool, SubmissionError>,
    ) -> Result<bool, SubmissionError> {
        let before = self.log.len();
        let mut first_log = None;
        for way in ways {
            if attempt(self, way)? {
                return Ok(true);
            }
            first_log.get_or_insert(self.log.split_off(before));
        }
        self.log.extend(first_log.unwrap_or_default());
        Ok(false)
    }

    /// An unused path for something that a step makes.
    pub fn new_name(&mut self, ending: &str) -> PathBuf {
        self.names_given += 1;
        self.scratch
            .join(format!("part{}{ending}", self.names_given))
    }

    pub fn said(&self, words: &str) -> bool {
        memchr::memmem::find(&self.log, words.as_bytes()).is_some()
    }
}

pub fn missing_tool(name: &str) -> Unjudged {
    Unjudged::new(
        format!("the build needs {name}, which this machine does not have"),
        "Install it, or change the build. `gridmark doctor` lists the compilers that were found.",
    )
}
