//! Tells a run that failed because the machine ran short from one that failed by itself. A compiler
//! that cannot fork or write only complains and exits, like one that finds an error.

use std::io::{self, Read};
use std::path::Path;
use std::sync::RwLock;
use std::thread;

use memchr::memmem;

use super::error::{Context, Failure};
use super::{Observation, Status};

const NO_PROCESSES: [&str; 2] = ["Resource temporarily unavailable", "Cannot fork"];
const NO_SPACE: [&str; 2] = ["No space left on device", "Disk quota exceeded"];

/// Room for a build: make, a shell, a compiler's passes and a linker's threads, and their files.
const ROOM_PROCESSES: usize = 32;
const ROOM_BYTES: u64 = 64 << 20;

/// A complaint only prompts a test of the machine, so a program gains nothing by printing one.
pub fn check(run: &Observation, yard: &Path) -> Result<(), Failure> {
    if matches!(run.status, Status::Exited(0) | Status::Exceeded(_)) {
        return Ok(());
    }
    let said = |words: &str| memmem::find(&run.stderr, words.as_bytes()).is_some();
    if NO_PROCESSES.into_iter().any(said) {
        start_threads().cannot("start enough processes on this machine")?;
    }
    if NO_SPACE.into_iter().any(said) {
        let action = format!(
            "write in {} (set TMPDIR to use another disk)",
            yard.display()
        );
        fill_file(yard).cannot(&action)?;
    }
    Ok(())
}

fn fill_file(folder: &Path) -> io::Result<u64> {
    let mut file = tempfile::tempfile_in(folder)?;
    io::copy(&mut io::repeat(1).take(ROOM_BYTES), &mut file)
}

/// Every limit on processes counts threads too.
fn start_threads() -> io::Result<()> {
    let gate = RwLock::new(());
    thread::scope(|scope| {
        let _shut = gate.write();
        (0..ROOM_PROCESSES).try_for_each(|_| {
            let waiter = thread::Builder::new().spawn_scoped(scope, || drop(gate.read()));
            waiter.map(drop)
        })
    })
}
