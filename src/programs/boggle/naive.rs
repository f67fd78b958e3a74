//! The spec, word by word and path by path. It is too slow for long words on boards with many
//! blanks. Tests hold [`super::solve`] to its answers.

use std::collections::BTreeSet;

use super::args::Query;

/// What the program prints for `query`. The words are in lower case, in order and once each.
pub(super) fn answer<'a>(query: &Query, words: impl Iterator<Item = &'a [u8]>) -> String {
    let mut output = String::new();
    for word in words {
        match (query.complement, count_paths(query, word)) {
            (false, count @ 1..) => output += &format!("{}: {count}\n", word.escape_ascii()),
            (true, 0) => output += &format!("{}\n", word.escape_ascii()),
            _ => {}
        }
    }
    output
}

/// Walks every path that spells `word`, depth first. Recursion would overflow the call stack on a
/// very long word.
fn count_paths(query: &Query, word: &[u8]) -> u64 {
    let mut count = 0;
    let mut path = Vec::new();
    // The steps still to try: how much of `path` to keep, and the square to add to that.
    let mut pending = Vec::new();
    loop {
        match word.get(path.len()) {
            None => count += 1,
            Some(&letter) => {
                let squares = 0..query.board.tiles().len();
                let next = squares.filter(|&square| can_step(query, &path, square, letter));
                pending.extend(next.map(|square| (path.len(), square)));
            }
        }
        let Some((kept, square)) = pending.pop() else {
            return count;
        };
        path.truncate(kept);
        path.push(square);
    }
}

/// Whether `path` can go on to `square` and read `letter` there.
fn can_step(query: &Query, path: &[usize], square: usize, letter: u8) -> bool {
    let columns = query.board.columns();
    query.board.tiles()[square].matches(letter)
        && path.last().is_none_or(|&last| touch(last, square, columns))
        && (query.reuse || !path.contains(&square))
}

/// Whether two squares are one king's move apart.
fn touch(a: usize, b: usize, columns: usize) -> bool {
    let rows_apart = (a / columns).abs_diff(b / columns);
    let columns_apart = (a % columns).abs_diff(b % columns);
    rows_apart.max(columns_apart) == 1
}

/// What the program prints for `query` and the dictionary `input`. This shares no reader with the
/// command, so that tests check that too.
pub fn solve(query: &Query, input: &[u8]) -> String {
    answer(query, words(input).iter().map(String::as_bytes))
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
