#![no_main]

#[path = "../../tests/fuzzing/gradebook.rs"]
mod body;

libfuzzer_sys::fuzz_target!(|data: &[u8]| body::check(data));
