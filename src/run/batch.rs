//! Runs a case where only the result matters, as it does for a reference.

use super::error::GradeError;
use super::setup::{Run, Setup};
use super::talk::talk;
use crate::sandbox::{Limits, Sandbox};
use crate::submission::Program;
use crate::suite::{Batch, Case, Feed, Suite};

pub fn run_batch<'a>(
    sandbox: &'a Sandbox,
    suite: &Suite,
    program: &'a Program,
    case: &Case,
    batch: &'a Batch,
    limits: Limits,
) -> Result<Run<'a>, GradeError> {
    let setup = Setup::new(sandbox, suite, program, case, batch, limits)?;
    let mut run = match &batch.feed {
        Feed::Stdin => setup.run(&suite.bytes(&batch.stdin)?)?,
        Feed::Talk(steps) => talk(setup, steps)?.0,
        Feed::Interactor(_) => {
            return Err(case
                .place
                .error("a case with an interactor has no output to go by")
                .into());
        }
    };
    run.missing_tool
        .take()
        .map_or(Ok(run), |why| Err(why.into()))
}
