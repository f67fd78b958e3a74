//! Generates inputs, compares a program with the reference, and shrinks the first difference.

pub mod generator;
mod oracle;
mod save;
mod search;
mod shrink;

pub use oracle::{Assignment, Oracle};
pub use save::save;
pub use search::{Found, Hunt, Hunter};
