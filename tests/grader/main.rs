//! Drives `gridmark grade` as its users do.
#![cfg(target_os = "linux")]

mod goldens;
mod readme;
mod reports;
mod scoring;
#[path = "../support/mod.rs"]
mod support;
