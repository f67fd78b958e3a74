//! Boards and runners that several of these tests share.

use std::ffi::OsString;

use gridmark::programs::scrabble::{Board, Console, Files, Memory, board_file};

pub const SHEET: &str = include_str!("../../golden/scrabble-junior/reference/sheet.txt");
/// Three words and 14 tiles.
pub const PIANO: &str = "5 x 6\nAa H PLANET\nAa V PIANO\nAd V NIGHT\n";
pub const PIANO_WORDS: &str = "planet\npiano\nnight\ntoy\n";

pub fn board(text: &str) -> Board {
    board_file::parse(text.as_bytes()).unwrap()
}

pub fn memory(files: &[(&str, &str)]) -> Memory {
    Memory(
        files
            .iter()
            .map(|&(name, text)| (name.into(), text.into()))
            .collect(),
    )
}

/// What the builder is told to make it save [`PIANO`] under `name`.
pub fn piano_script(name: &str) -> String {
    PIANO.replacen('\n', &format!("\n{name}\n"), 1)
}

#[derive(Debug)]
pub struct Outcome {
    pub status: u8,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(
    program: fn(&[OsString], &mut Console, &mut dyn Files) -> u8,
    args: &[&str],
    typed: impl AsRef<[u8]>,
    files: &mut dyn Files,
) -> Outcome {
    let args: Vec<OsString> = args.iter().map(OsString::from).collect();
    let (mut typed, mut stdout, mut stderr) = (typed.as_ref(), Vec::new(), Vec::new());
    let status = program(
        &args,
        &mut Console::plain(&mut typed, &mut stdout, &mut stderr),
        files,
    );
    Outcome {
        status,
        stdout: String::from_utf8(stdout).unwrap(),
        stderr: String::from_utf8(stderr).unwrap(),
    }
}
