#![no_main]

#[path = "../../tests/fuzzing/board_file.rs"]
mod body;

libfuzzer_sys::fuzz_target!(|data: &[u8]| body::check(data));
