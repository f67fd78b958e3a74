#![no_main]

#[path = "../../tests/fuzzing/junit_results.rs"]
mod body;

libfuzzer_sys::fuzz_target!(|data: &[u8]| body::check(data));
