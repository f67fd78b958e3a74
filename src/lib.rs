//! gridmark is a conformance kit for programming assignments.
//!
//! Its interface is its five commands and their files. This library exists to serve those
//! binaries, their tests and their fuzzers, and has no public API of its own.

#[doc(hidden)]
pub mod programs;

#[cfg(target_os = "linux")]
mod builtin;
#[cfg(target_os = "linux")]
mod dialogue;
#[cfg(target_os = "linux")]
mod hunt;
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod sandbox;
