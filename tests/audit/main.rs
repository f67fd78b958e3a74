//! `gridmark audit`.
#![cfg(target_os = "linux")]

mod auditing;
#[path = "../support/mod.rs"]
mod support;
