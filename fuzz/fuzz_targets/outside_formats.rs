#![no_main]

#[path = "../../tests/fuzzing/suite_loader.rs"]
mod body;

libfuzzer_sys::fuzz_target!(|data: &[u8]| body::check(data));
