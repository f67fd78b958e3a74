//! What goes into a run and what comes out of it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// One run of one program.
#[derive(Clone, Debug)]
pub struct Job<'a> {
    /// The absolute path of the executable.
    pub program: &'a Path,
    pub args: Vec<OsString>,
    /// Added to the small fixed environment; a name that is already there is replaced.
    /// The system's folders always end `PATH`.
    pub env: &'a [(String, OsString)],
    /// What it may read and execute, besides the system's toolchain and libraries.
    pub readable: &'a [PathBuf],
    /// The only place where it may write: the path of a `Scratch`.
    pub scratch: &'a Path,
    /// Its working folder: `scratch`, or a folder inside it.
    pub folder: &'a Path,
    pub limits: Limits,
}

/// What a run may use, all its processes together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    pub cpu: Duration,
    pub wall: Duration,
    /// Resident memory, not address space.
    pub memory_kib: u64,
    /// For each of stdout and stderr.
    pub output_bytes: u64,
    /// Added to the scratch folder.
    pub disk_bytes: u64,
    /// Processes and threads at one time.
    pub processes: u32,
    /// For the main thread of each process.
    pub stack_kib: u64,
}

impl Limits {
    /// What a case gets when its suite sets no limit.
    pub const DEFAULT: Self = Self {
        cpu: Duration::from_secs(2),
        wall: Duration::from_secs(4),
        memory_kib: 256 << 10,
        output_bytes: 8 << 20,
        disk_bytes: 64 << 20,
        processes: 256,
        stack_kib: 8 << 10,
    };
}

impl<'a> Job<'a> {
    /// A run in `scratch`, with no arguments and access to nothing more.
    pub fn new(program: &'a Path, scratch: &'a Path, limits: Limits) -> Self {
        Self {
            program,
            args: Vec::new(),
            env: &[],
            readable: &[],
            scratch,
            folder: scratch,
            limits,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Limit {
    Cpu,
    Wall,
    Memory,
    Output,
    Disk,
    Processes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub cpu: Duration,
    pub wall: Duration,
    pub peak_kib: u64,
}

/// A signal's number. It displays in plain words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signal(pub i32);

/// How a run ended. A broken limit comes before the signal or the exit that followed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    Exited(i32),
    Signalled(Signal),
    Exceeded(Limit),
}

#[derive(Clone, Debug)]
pub struct Observation {
    pub status: Status,
    pub usage: Usage,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// What to do for a program that is waiting for input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply {
    Type(Vec<u8>),
    EndInput,
    /// Ends the program. Its status is then that of a killed one.
    Stop,
}
