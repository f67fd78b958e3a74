//! Runs a case that the suite lays down in full.

use super::error::GradeError;
use super::workspace::Workspace;
use crate::sandbox::{Limits, Observation, Sandbox};
use crate::submission::Program;
use crate::suite::{Batch, Case, Suite};

/// What happened in a case's run.
pub struct Run<'a> {
    pub workspace: Workspace<'a>,
    pub seen: Observation,
}

pub fn run_batch<'a>(
    sandbox: &'a Sandbox,
    suite: &Suite,
    program: &Program,
    case: &Case,
    batch: &Batch,
    limits: Limits,
) -> Result<Run<'a>, GradeError> {
    let workspace = Workspace::empty(sandbox)?;
    workspace.place_files(suite, case)?;
    let job = workspace.job(program, &batch.args, limits);
    let seen = sandbox.run(&job, &suite.bytes(&batch.stdin)?)?;
    Ok(Run { workspace, seen })
}
