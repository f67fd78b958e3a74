//! Decides which reruns a failure is worth, and makes them.

use super::place::SourcePlace;
use crate::sandbox::{Limits, Observation, Sandbox};
use crate::submission::Program;

/// Runs one case again, with another program and other limits. `None` means that it could not.
pub type Rerun<'r> = &'r dyn Fn(&Program, Limits) -> Option<Observation>;

/// Explains the failures of one program, from any number of threads. It finds no place yet.
pub struct Explainer<'a>(std::marker::PhantomData<&'a Program>);

impl<'a> Explainer<'a> {
    pub fn new(_: &'a Sandbox, _: &'a Program) -> Self {
        Self(std::marker::PhantomData)
    }

    pub fn needs_sanitizers(&self) -> bool {
        false
    }

    pub fn lacks_sanitizers(&self) -> bool {
        false
    }

    pub fn learn_from_pass(&self, _passed: &Observation, _: Limits, _: Rerun) {}

    pub fn place(&self, _first: &Observation, _: Limits, _: Rerun) -> Option<SourcePlace> {
        None
    }
}
