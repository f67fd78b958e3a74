//! Drives the `gridmark` binary as its users do.
#![cfg(target_os = "linux")]

mod archives;
mod auditing;
mod authoring;
mod building;
mod goldens;
mod hunting;
mod languages;
mod mistakes;
mod pairs;
mod readme;
mod reports;
mod scoring;
mod support;
