#![no_main]

#[path = "../../tests/fuzzing/boggle_input.rs"]
mod body;

libfuzzer_sys::fuzz_target!(|data: &[u8]| body::check(data));
