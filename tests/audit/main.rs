//! `gridmark audit`.
#![cfg(target_os = "linux")]

mod auditing;
mod kattis;
mod mutants;
#[path = "../support/mod.rs"]
mod support;
