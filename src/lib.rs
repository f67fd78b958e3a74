//! gridmark is a conformance kit for programming assignments.
//!
//! Its interface is its five commands and their files. This library exists to serve those
//! binaries, their tests and their fuzzers, and has no public API of its own.

#[doc(hidden)]
pub mod programs;

// The references run anywhere. The harness needs Linux, for its sandbox.
#[cfg(target_os = "linux")]
mod audit;
#[cfg(target_os = "linux")]
mod builtin;
#[cfg(target_os = "linux")]
mod class;
#[cfg(target_os = "linux")]
#[doc(hidden)]
pub mod cli;
#[cfg(target_os = "linux")]
mod explain;
#[cfg(target_os = "linux")]
mod grade;
#[cfg(target_os = "linux")]
mod hunt;
#[cfg(target_os = "linux")]
mod pack;
#[cfg(target_os = "linux")]
mod report;
#[cfg(target_os = "linux")]
mod run;
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod sandbox;
#[cfg(target_os = "linux")]
mod shell;
#[cfg(target_os = "linux")]
mod submission;
#[cfg(target_os = "linux")]
#[doc(hidden)]
pub mod suite;
#[cfg(target_os = "linux")]
mod text;
#[cfg(target_os = "linux")]
mod tree;
