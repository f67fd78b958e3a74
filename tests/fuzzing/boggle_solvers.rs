//! Boggle's trie solvers against the naive one, on a valid board and words that suit it.

use arbitrary::{Result, Unstructured};
use gridmark::programs::boggle::{self, Query, naive};

pub fn check(data: &[u8]) {
    let Ok((mut query, dictionary)) = game(&mut Unstructured::new(data)) else {
        return;
    };
    for flags in [(false, false), (false, true), (true, false), (true, true)] {
        (query.complement, query.reuse) = flags;
        let mut output = Vec::new();
        boggle::solve(&query, &mut dictionary.as_bytes(), &mut output).unwrap();
        let expected = naive::solve(&query, dictionary.as_bytes());
        assert_eq!(String::from_utf8(output).unwrap(), expected, "{query:?}");
    }
}

fn game(data: &mut Unstructured) -> Result<(Query, String)> {
    let (rows, columns) = (data.int_in_range(1..=9)?, data.int_in_range(1..=9)?);
    let squares = text(data, b"abcdeyz_", rows * columns)?;
    let query = Query::parse(&[rows.to_string(), columns.to_string(), squares]).unwrap();

    // The naive solver walks every path, so the more squares, the shorter the words.
    let longest = match rows * columns {
        ..=4 => 8,
        5..=9 => 6,
        10..=20 => 4,
        _ => 3,
    };
    let mut dictionary = String::new();
    for _ in 0..data.int_in_range(1..=8)? {
        let length = data.int_in_range(1..=longest)?;
        dictionary += &(text(data, b"abcdeyzm", length)? + "\n");
    }
    Ok((query, dictionary))
}

fn text(data: &mut Unstructured, alphabet: &[u8], length: usize) -> Result<String> {
    (0..length)
        .map(|_| data.choose(alphabet).map(|&byte| char::from(byte)))
        .collect()
}
