//! Any bytes as a board file. A refusal names a real line; a board is consistent, has every word
//! line of the file, and survives a save.

use std::collections::BTreeMap;

use gridmark::programs::scrabble::{Word, board_file};

pub fn check(data: &[u8]) {
    let board = match board_file::parse(data) {
        Ok(board) => board,
        Err(invalid) => {
            let line_ends = data.iter().filter(|byte| b"\r\n".contains(byte)).count();
            assert!((1..=line_ends + 1).contains(&invalid.line));
            let message = invalid.to_string();
            assert!(!message.contains(char::is_control), "{message:?}");
            return;
        }
    };

    let mut letters = BTreeMap::new();
    for (square, letter) in board.words().iter().flat_map(Word::letters) {
        assert!(board.size().contains(square) && letter.is_ascii_uppercase());
        assert_eq!(*letters.entry(square).or_insert(letter), letter);
    }
    assert!(board.tiles().eq(letters.into_values()));

    let lines = str::from_utf8(data).unwrap_or("").split(['\r', '\n']);
    for word in lines.filter_map(|line| line.parse::<Word>().ok()) {
        assert!(board.words().contains(&word), "{word} was dropped");
    }

    let saved = board_file::write(&board);
    assert_eq!(board_file::parse(saved.as_bytes()), Ok(board));
}
