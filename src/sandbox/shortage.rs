//! Tells a run that failed because the machine would start no more processes from one that failed
//! by itself. A compiler that cannot fork only complains and exits, like one that finds an error.

use std::sync::RwLock;
use std::{io, thread};

use memchr::memmem;

use super::error::{Context, Failure};
use super::{Observation, Status};

/// `EAGAIN` in the words of the C library, and of dash.
const COMPLAINTS: [&str; 2] = ["Resource temporarily unavailable", "Cannot fork"];

/// Room for a build: make, a shell, a compiler's passes and a linker's threads.
const ROOM: usize = 32;

/// A complaint only prompts the test, so a program gains nothing by printing one.
pub fn check(run: &Observation) -> Result<(), Failure> {
    let failed = !matches!(run.status, Status::Exited(0) | Status::Exceeded(_));
    let complains = |words: &&str| memmem::find(&run.stderr, words.as_bytes()).is_some();
    if failed && COMPLAINTS.iter().any(complains) {
        return start_threads().cannot("start enough processes on this machine");
    }
    Ok(())
}

/// Every limit on processes counts threads too.
fn start_threads() -> io::Result<()> {
    let gate = RwLock::new(());
    thread::scope(|scope| {
        let _shut = gate.write();
        (0..ROOM).try_for_each(|_| {
            let waiter = thread::Builder::new().spawn_scoped(scope, || drop(gate.read()));
            waiter.map(drop)
        })
    })
}
