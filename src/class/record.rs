//! One student's result. Serialised, it is their JSON report, which a rerun reads back.

use serde::{Deserialize, Serialize};

use super::contest::Entry;
use super::overrides::Ruling;
use super::roster::Student;
use crate::grade::Report;

/// Of the `class` key here, and of the summary.
pub const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub student: Student,
    pub class: Standing,
    /// As `grade` gives it, except that its score is the grade, with any ruling applied.
    #[serde(flatten)]
    pub report: Report,
}

#[derive(Serialize, Deserialize)]
pub struct Standing {
    pub format: u32,
    pub status: Status,
    /// What the cases earned.
    pub earned: Option<f64>,
    pub ruling: Option<Ruling>,
    /// How what was graded differs from what was handed in.
    pub changes: Vec<String>,
    pub contest: Option<Entry>,
    pub fingerprint: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Graded,
    BuildFailed,
    RequiredFailed,
    ByHand,
    Unjudged,
}

/// What grading a submission gave, before any student's ruling.
#[derive(Clone)]
pub struct Graded {
    pub report: Report,
    pub contest: Option<Entry>,
    pub fingerprint: Option<String>,
}

impl Record {
    pub(super) fn new(
        student: &Student,
        graded: Graded,
        ruling: Option<&Ruling>,
        changes: &[String],
    ) -> Self {
        let (report, earned) = (&graded.report, graded.report.outcome.score());
        let status = match ruling {
            Some(Ruling { score: Some(_), .. }) => Status::ByHand,
            _ if report.outcome.unjudged().is_some() => Status::Unjudged,
            _ if !report.build.ok => Status::BuildFailed,
            _ if report.outcome.zeroed().is_some() => Status::RequiredFailed,
            _ => Status::Graded,
        };
        Self {
            student: student.clone(),
            class: Standing {
                format: FORMAT,
                status,
                earned,
                ruling: ruling.cloned(),
                changes: changes.to_vec(),
                contest: graded.contest,
                fingerprint: graded.fingerprint,
            },
            report: Report {
                submission: student.name.clone(),
                outcome: (graded.report.outcome.clone())
                    .with_score(ruling.map_or(earned, |ruling| ruling.apply(earned))),
                ..graded.report
            },
        }
    }

    /// The grading behind this record, if it still holds. What was unjudged is always tried again,
    /// since the machine may have gained a compiler.
    pub(super) fn reuse(self, fingerprint: &str) -> Option<Graded> {
        let Self { class, report, .. } = self;
        let holds = class.format == FORMAT
            && class.fingerprint.as_deref() == Some(fingerprint)
            && report.outcome.unjudged().is_none();
        holds.then_some(Graded {
            report: Report {
                outcome: report.outcome.clone().with_score(class.earned),
                ..report
            },
            contest: class.contest,
            fingerprint: class.fingerprint,
        })
    }
}

impl Status {
    pub fn word(self) -> &'static str {
        match self {
            Self::Graded => "graded",
            Self::BuildFailed => "build_failed",
            Self::RequiredFailed => "required_failed",
            Self::ByHand => "by_hand",
            Self::Unjudged => "unjudged",
        }
    }
}
