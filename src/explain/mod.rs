//! Finds the place of a failure in the source. It never changes a score.
