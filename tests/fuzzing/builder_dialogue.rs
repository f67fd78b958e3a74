//! Any typing at the builder, after an optional line of options. Whatever it says that it placed is
//! in a file at the end, a saved board has no stray run, and no earlier file is lost.

#[path = "../scrabble/runs.rs"]
mod runs;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;

use gridmark::programs::scrabble::{Board, Console, Memory, Word, board_file, builder};

const DICTIONARY: &str = include_str!("../../golden/board-builder/reference/words.txt");
/// Words that a fuzzer can stumble on, and that cross in many ways.
const EASY_WORDS: &str = "aa\nab\nba\nbb\naaa\naba\nbab\naaaa\naaaaa\naaaaaaa\n";
const OLD_BOARD: &str = "6 x 14\nFa H TRANSFORMATION\n";
const OLD_DRAFT: &str = "6 x 15\nCm H ARM\nDj H BOAT\n";

pub fn check(data: &[u8]) {
    let (args, mut typed) = split_options(data);
    let dictionary = [DICTIONARY, EASY_WORDS].concat();
    let old = [
        ("WORDS.TXT", dictionary.as_str()),
        ("zoo.txt", OLD_BOARD),
        ("zoo.draft", OLD_DRAFT),
    ];
    let before = Memory(old.map(|(name, text)| (name.into(), text.into())).into());
    let mut files = before.clone();
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let mut console = Console::plain(&mut typed, &mut stdout, &mut stderr);
    let status = builder::run(&args, &mut console, &mut files);

    let stdout = String::from_utf8(stdout).unwrap();
    assert!(status <= 2 && (status == 0) == stderr.is_empty());
    assert!(!stdout.contains(|c: char| c.is_control() && c != '\n'));
    if !stdout.contains("\nInstruction (") {
        return assert_eq!(files, before);
    }

    let opened = stdout
        .strip_prefix("Opened ")
        .and_then(|rest| rest.split_once(':'));
    let opened = opened.map(|(name, _)| Path::new(name));
    for (name, content) in &before.0 {
        let is_own_draft = opened == Some(name) && name.ends_with("zoo.draft");
        assert!(is_own_draft || files.0.values().any(|kept| kept == content));
    }
    assert_eq!(files.0[Path::new("WORDS.TXT")], dictionary.as_bytes());

    let first = opened.map(|name| words_of(&board_file::parse(&before.0[name]).unwrap()));
    let placed = follow_changes(first.unwrap_or_default(), &stdout);
    let holder = files.0.iter().find_map(|(name, content)| {
        let board = board_file::parse(content).ok()?;
        let extension = name.extension()?;
        let is_right_kind = match status {
            0 => extension.eq_ignore_ascii_case("txt"),
            _ => extension == "draft",
        };
        (is_right_kind && words_of(&board) == placed).then_some(board)
    });
    match holder {
        None => assert!(placed.is_empty() && status == 1, "lost {placed:?}"),
        Some(board) => {
            let is_finished = board.tiles().len() >= 14 && runs::of(&board) == placed;
            assert_eq!(is_finished, status == 0);
        }
    }
}

fn split_options(data: &[u8]) -> (Vec<OsString>, &[u8]) {
    match data.iter().position(|&byte| byte == b'\n') {
        Some(end) if data.starts_with(b"-") => {
            let line = String::from_utf8_lossy(&data[..end]);
            (
                line.split(' ').map(OsString::from).collect(),
                &data[end + 1..],
            )
        }
        _ => (Vec::new(), data),
    }
}

fn words_of(board: &Board) -> BTreeSet<String> {
    board.words().iter().map(Word::to_string).collect()
}

/// The words on the board, going only by what the builder said.
fn follow_changes(mut words: BTreeSet<String>, stdout: &str) -> BTreeSet<String> {
    for (change, _) in stdout
        .lines()
        .filter_map(|line| line.split_once(". The board has"))
    {
        if let Some(word) = change.strip_prefix("Placed ") {
            assert!(words.insert(word.to_owned()));
        } else if let Some(word) = change.strip_prefix("Removed ") {
            assert!(words.remove(word));
        }
    }
    words
}
