//! One cause of failures, as a report carries it.

use serde::{Deserialize, Serialize};

use crate::explain::{FaultKind, SourcePlace};

/// The failures that share a place in the source, a symptom or a rule.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cause {
    pub signature: Signature,
    /// Covers each of its cases that no seed changes, with what the program printed there.
    pub digest: String,
    /// One line: the place, the symptom, or else the name of the smallest case.
    pub title: String,
    pub place: Option<SourcePlace>,
    pub scored: bool,
    /// The points that it loses, to two decimals.
    pub cost: f64,
    /// The rule of its smallest case, and the others that its cases are blamed on.
    pub clause: Option<String>,
    pub other_clauses: Vec<String>,
    /// Their names, the smallest first.
    pub cases: Vec<String>,
}

/// What two programs with the same wrong behaviour have in common.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Signature {
    /// A fault that was observed at a line.
    Fault {
        fault: FaultKind,
        clause: Option<String>,
    },
    Symptom {
        symptom: Symptom,
    },
    TimeLimit,
    /// A run that went wrong on this smallest case, with this digest of its verdict and output.
    Behaviour {
        clause: Option<String>,
        case: String,
        output: String,
    },
}

/// A way of being wrong that accounts for all that is wrong in a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Symptom {
    ErrorsOnStdout,
    OutputOnStderr,
    NoFinalNewline,
    ExtraFinalNewline,
    CarriageReturns,
    TrailingBlanks,
    LetterCase,
    LineOrder,
    Spacing,
    ExitStatus { want: u8, got: i32 },
}

impl Symptom {
    pub fn describe(self) -> String {
        let words = match self {
            Self::ErrorsOnStdout => "error messages go to stdout, not stderr",
            Self::OutputOnStderr => "the output goes to stderr, not stdout",
            Self::NoFinalNewline => "the output lacks its final newline",
            Self::ExtraFinalNewline => "the output ends with a newline, and the answer does not",
            Self::CarriageReturns => "lines end with CRLF, not LF",
            Self::TrailingBlanks => "the blanks at the ends of lines, or of the output, are wrong",
            Self::LetterCase => "the output is in the wrong letter case",
            Self::LineOrder => "the lines are in the wrong order",
            Self::Spacing => "the spacing of the output is wrong",
            Self::ExitStatus { want, got } => {
                return format!("the exit status is {got}, not {want}");
            }
        };
        words.to_owned()
    }
}
