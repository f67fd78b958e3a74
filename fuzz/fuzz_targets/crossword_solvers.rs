#![no_main]

#[path = "../../tests/fuzzing/crossword_solvers.rs"]
mod body;

libfuzzer_sys::fuzz_target!(|data: &[u8]| body::check(data));
