//! A limit on work, so that methods can take turns. Work is counted, not timed, so a puzzle is
//! always solved the same way.

/// The method gave up; it may be tried again with more.
#[derive(Debug)]
pub struct Spent;

/// Work left, in steps of very roughly a nanosecond.
pub struct Budget(pub u64);

impl Budget {
    /// Runs `work` to its end.
    pub fn unlimited<T>(work: impl FnOnce(&mut Self) -> Result<T, Spent>) -> T {
        work(&mut Self(u64::MAX)).expect("2^64 steps take centuries")
    }

    pub fn spend(&mut self, steps: u64) -> Result<(), Spent> {
        self.0 = self.0.checked_sub(steps).ok_or(Spent)?;
        Ok(())
    }
}
