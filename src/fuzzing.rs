//! The harness's readers of other people's bytes, for the fuzz targets in `tests/fuzzing/`.

pub use crate::builtin::replay::Replayer;
pub use crate::class::fuzzing::{export_name, gradebook, gradescope_metadata};
pub use crate::explain::place_in;
pub use crate::run::junit::parse as parse_junit;
pub use crate::submission::SubmissionError;
pub use crate::submission::archive::{Budget, unpack};
