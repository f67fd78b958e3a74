//! Grades small programs of our own that misbehave, on each kind of machine.
#![cfg(target_os = "linux")]

mod builds;
mod cleanup;
mod containment;
mod fairness;
mod lab;
mod machines;
mod toolchains;
