//! Generates inputs, compares with the reference, and shrinks.

pub mod generator;
