//! Runs a program under limits and isolation, and says what it did.
//!
//! gridmark never forks a submission itself. It keeps a pool of *wardens*: small single-threaded
//! copies of its own executable, each of which sets isolation up once and then starts, watches and
//! ends one run at a time. A warden outlives gridmark just long enough to kill what is running.

mod client;
mod error;
mod job;
mod layer;
mod scratch;
mod shortage;
mod signal;
mod sys;
mod tool;
mod tree;
mod warden;
mod wire;

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{self, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use client::Warden;
pub use error::SandboxError;
pub use job::{Job, Limit, Limits, Observation, Reply, Signal, Status, Usage};
pub use layer::Layer;
pub use scratch::Scratch;
use scratch::Yard;
pub use tool::Tool;
use wire::Plan;

// Without "gridmark" in them, so that killing gridmark by name leaves them to clean up.
const WARDEN: &str = "gm-warden";
const JANITOR: &str = "gm-janitor";
const OWN_EXECUTABLE: &str = "/proc/self/exe";

static INITIALISED: AtomicBool = AtomicBool::new(false);

/// Must come first in `main`. It does not return if this process was started as a helper.
pub fn init() {
    match env::args_os().next() {
        Some(name) if name == WARDEN => process::exit(warden::main()),
        Some(name) if name == JANITOR => process::exit(scratch::janitor_main()),
        _ => INITIALISED.store(true, Ordering::Relaxed),
    }
}

/// A command that starts this executable again, even from a folder that is closed or gone.
fn helper(name: &str) -> Command {
    let mut command = Command::new(OWN_EXECUTABLE);
    command.arg0(name).current_dir("/").stderr(Stdio::null());
    command
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isolation {
    Required,
    /// Limits still hold, and processes are still cleaned up. Where there is no Landlock to switch
    /// off, root's powers are still given up.
    Off,
}

/// Runs programs, from any number of threads at once.
pub struct Sandbox {
    // Declared before `yard`, whose janitor waits for every warden to end.
    idle: Mutex<Vec<Warden>>,
    yard: Arc<Yard>,
    plan: Plan,
    layers: Vec<Layer>,
    protected: Vec<OsString>,
}

impl Sandbox {
    /// Finds the layers that this machine offers, by starting a warden with them.
    pub fn new(isolation: Isolation) -> Result<Sandbox, SandboxError> {
        assert!(
            INITIALISED.load(Ordering::Relaxed),
            "main must call sandbox::init"
        );
        let yard = Arc::new(Yard::new()?);
        let isolate = isolation == Isolation::Required;
        let mut plan = Plan {
            isolate,
            namespaces: isolate,
            yard: yard.path().into(),
        };
        // A process that fails halfway into namespaces cannot back out, so a second one goes without.
        let (warden, layers) = Warden::start(&plan, &yard).or_else(|_| {
            plan.namespaces = false;
            Warden::start(&plan, &yard)
        })?;
        let mut sandbox = Sandbox {
            idle: Mutex::new(vec![warden]),
            protected: vec![yard.path().into()],
            yard,
            plan,
            layers,
        };
        // Our own executable holds every built-in answer.
        sandbox.protect(Path::new(OWN_EXECUTABLE));
        sandbox.protect_command(env!("CARGO_PKG_NAME"));
        Ok(sandbox)
    }

    /// The names of the active layers.
    pub fn layers(&self) -> Vec<String> {
        let names = self.layers.iter().map(|layer| layer.name().to_owned());
        names.collect()
    }

    /// Keeps `path` unreadable even if it lies in a system or toolchain folder. A job can still be
    /// given it, or a part of it, by name.
    pub fn protect(&mut self, path: &Path) {
        self.protected.extend(path.canonicalize().map(Into::into));
    }

    /// Protects each copy of a command: on the search path, in the system, and beside this one.
    pub fn protect_command(&mut self, name: &str) {
        let running = env::current_exe().ok();
        let mut folders = tool::search_path();
        folders.extend(env::split_paths(tool::SYSTEM_PATH));
        folders.extend(running.as_deref().and_then(Path::parent).map(Into::into));
        for folder in folders {
            self.protect(&folder.join(name));
        }
    }

    pub fn scratch(&self) -> Result<Scratch, SandboxError> {
        Scratch::new(&self.yard)
    }

    /// Runs a program to its end, with `stdin` as a file on its standard input.
    pub fn run(&self, job: &Job, stdin: &[u8]) -> Result<Observation, SandboxError> {
        self.with_warden(|warden| warden.run(job, &self.protected, stdin))
    }

    /// Runs a program at a terminal. Each time that it has read all that was typed and waits for
    /// more, `answer` gets what it has printed since the last time, on either stream.
    pub fn converse(
        &self,
        job: &Job,
        answer: &mut dyn FnMut(&[u8]) -> Reply,
    ) -> Result<Observation, SandboxError> {
        self.with_warden(|warden| warden.converse(job, &self.protected, answer))
    }

    fn with_warden(
        &self,
        work: impl FnOnce(&mut Warden) -> Result<Observation, SandboxError>,
    ) -> Result<Observation, SandboxError> {
        let idle = self.idle().pop();
        let mut warden = match idle {
            Some(warden) => warden,
            None => Warden::start(&self.plan, &self.yard)?.0,
        };
        let result = work(&mut warden);
        if matches!(result, Ok(_) | Err(SandboxError::NotExecutable(_))) {
            self.idle().push(warden);
        }
        let observation = result?;
        shortage::check(&observation, self.yard.path())?;
        Ok(observation)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Warden>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
