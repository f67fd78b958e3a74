//! The spec, word by word and path by path. It is the judge of [`super::solve`] in tests, and is
//! too slow for long words on boards with many blanks.

use std::collections::BTreeSet;

use super::args::Query;

/// What the program prints for `query` and the dictionary `input`.
pub fn solve(query: &Query, input: &[u8]) -> String {
    let mut output = String::new();
    for word in words(input) {
        let count = paths(query, word.as_bytes(), &mut Vec::new());
        match (query.complement, count) {
            (false, 1..) => output += &format!("{word}: {count}\n"),
            (true, 0) => output += &format!("{word}\n"),
            _ => {}
        }
    }
    output
}

/// The lines that are words, in lower case, in order and once each.
pub fn words(input: &[u8]) -> BTreeSet<String> {
    let text = String::from_utf8_lossy(input);
    let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
    text.split('\n')
        .map(|line| line.strip_suffix('\r').unwrap_or(line))
        .filter(|line| !line.is_empty() && line.chars().all(|c| c.is_ascii_alphabetic()))
        .map(str::to_ascii_lowercase)
        .collect()
}

/// The number of ways to carry `path` on so that it spells `rest` too.
fn paths(query: &Query, rest: &[u8], path: &mut Vec<usize>) -> u64 {
    let Some((&letter, rest)) = rest.split_first() else {
        return 1;
    };
    let columns = query.board.columns();
    let mut count = 0;
    for (square, tile) in query.board.tiles().iter().enumerate() {
        if tile.matches(letter)
            && path.last().is_none_or(|&last| touch(last, square, columns))
            && (query.reuse || !path.contains(&square))
        {
            path.push(square);
            count += paths(query, rest, path);
            path.pop();
        }
    }
    count
}

/// Whether two squares are one king's move apart.
fn touch(a: usize, b: usize, columns: usize) -> bool {
    let rows_apart = (a / columns).abs_diff(b / columns);
    let columns_apart = (a % columns).abs_diff(b % columns);
    rows_apart.max(columns_apart) == 1
}
