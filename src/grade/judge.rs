//! Runs one case of any kind, and judges it.

use std::sync::atomic::AtomicUsize;

use super::batch::BatchJudge;
use super::dialogue;
use super::finding::Attempt;
use super::options::Options;
use crate::run::GradeError;
use crate::run::dialogue::Session;
use crate::sandbox::Sandbox;
use crate::submission::Program;
use crate::suite::{Case, CaseKind, Suite};

pub struct Judge<'a> {
    pub suite: &'a Suite,
    batch: BatchJudge<'a>,
}

/// One submission on its way through the cases.
pub struct Candidate<'a> {
    pub program: &'a Program,
    pub session: Option<&'a dyn Session>,
    pub futile_retries: AtomicUsize,
}

impl<'a> Candidate<'a> {
    pub fn new(program: &'a Program, session: Option<&'a dyn Session>) -> Self {
        Self {
            program,
            session,
            futile_retries: AtomicUsize::new(0),
        }
    }
}

impl<'a> Judge<'a> {
    pub fn new(
        suite: &'a Suite,
        sandbox: &'a Sandbox,
        options: Options,
    ) -> Result<Self, GradeError> {
        Ok(Self {
            suite,
            batch: BatchJudge::new(suite, sandbox, options)?,
        })
    }

    pub fn attempt(&self, candidate: &Candidate, case: &Case) -> Result<Attempt, GradeError> {
        match (&case.kind, candidate.session) {
            (CaseKind::Batch(batch), _) => self.batch.attempt(candidate.program, case, batch),
            (CaseKind::Script(script), Some(session)) => {
                let play = session.play(candidate.program, case, script, case.limits)?;
                let finding = dialogue::judge(&play, case, &case.limits);
                Ok(Attempt {
                    seen: play.observation,
                    findings: vec![finding; 1 + self.suite.wordings.len()],
                })
            }
            _ => Err(case.place.error("this case cannot be run alone").into()),
        }
    }
}
