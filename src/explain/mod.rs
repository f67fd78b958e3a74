//! Finds the place in a student's source at which a failing run went wrong. It states only what a
//! sanitizer or a runtime observed, and never changes a score.

mod explainer;
mod place;

pub use explainer::{Explainer, Rerun};
pub use place::{FaultKind, SourceLine, SourcePlace};
