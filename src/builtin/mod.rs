//! The registry that ties each built-in suite to its files, its reference and its generator.
//! A suite has the name of its reference's command.

mod boggle;
mod crossword;
mod scrabble;

use include_dir::{Dir, include_dir};

pub use self::scrabble::{replay, teach};
use crate::hunt::Assignment;
use crate::programs;
use crate::suite::{Embedded, Source, Suite, SuiteError};
use scrabble::ScrabbleDriver;

/// Plays every case that has a `script`.
pub static DRIVER: ScrabbleDriver = ScrabbleDriver;

pub const ALL: [Assignment; 4] = [
    Assignment {
        name: "boggle",
        reference: programs::boggle::run,
        generator: Some(&boggle::GENERATOR),
    },
    Assignment {
        name: "crossword",
        reference: programs::crossword::run,
        generator: Some(&crossword::GENERATOR),
    },
    Assignment {
        name: "board-builder",
        reference: programs::scrabble::run_builder,
        generator: None,
    },
    Assignment {
        name: "scrabble-junior",
        reference: programs::scrabble::run_game,
        generator: None,
    },
];

static GOLDEN: Dir = include_dir!("$CARGO_MANIFEST_DIR/golden");
static SPEC: Dir = include_dir!("$CARGO_MANIFEST_DIR/spec");
static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");
static TREE: Embedded = &[
    ("golden", &GOLDEN),
    ("spec", &SPEC),
    ("templates", &TEMPLATES),
];

/// Finds the mistakes in the parts of a suite that only a built-in assignment can read.
pub fn check(suite: &Suite) -> Result<(), SuiteError> {
    DRIVER.check(suite)
}

pub fn find(name: &str) -> Option<Assignment> {
    ALL.into_iter().find(|assignment| assignment.name == name)
}

pub fn source(assignment: &Assignment) -> Source {
    let folder = format!("golden/{}", assignment.name);
    Source::Embedded { tree: TREE, folder }
}

/// The small suite that `gridmark new` starts from.
pub fn starter() -> Source {
    let folder = "templates/starter".to_owned();
    Source::Embedded { tree: TREE, folder }
}
