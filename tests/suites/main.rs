//! How suites are read, shown and written.
#![cfg(target_os = "linux")]

mod authoring;
mod mistakes;
mod pairs;
#[path = "../support/mod.rs"]
mod support;
