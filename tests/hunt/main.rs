//! `gridmark hunt`.
#![cfg(target_os = "linux")]

mod hunting;
#[path = "../support/mod.rs"]
mod support;
