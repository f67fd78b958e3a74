//! Runs a program under limits and isolation, and says what it did.

mod job;

pub use job::{Job, Limit, Limits, Observation, Reply, Signal, Status, Usage};
