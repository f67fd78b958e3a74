#![no_main]

#[path = "../../tests/fuzzing/gradescope_metadata.rs"]
mod body;

libfuzzer_sys::fuzz_target!(|data: &[u8]| body::check(data));
