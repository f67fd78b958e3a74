#![no_main]

#[path = "../../tests/fuzzing/export_name.rs"]
mod body;

libfuzzer_sys::fuzz_target!(|data: &[u8]| body::check(data));
