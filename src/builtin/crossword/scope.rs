//! Says whether the stated clauses settle an input that no recipe made.

use super::draft::Draft;
use super::search::count_if_easy;
use crate::hunt::generator::{Input, Scope};
use crate::programs::crossword::parse;
use crate::text;

/// Reading a draft takes time in the square of its lines.
const MOST_LINES: usize = 300;

pub fn of(input: &Input) -> Scope {
    let lines: Vec<_> = input.stdin.split(|&byte| byte == b'\n').collect();
    if lines.len() > MOST_LINES {
        return Scope::Unstated;
    }
    let draft = Draft::read(&text::clean(&input.stdin));
    let (is_refused, grid) = (parse(&input.stdin).is_err(), draft.grid());
    let is_broken = draft.broken_clause().is_some();
    if !is_refused && (is_broken || count_if_easy(&grid, &draft.words).is_none()) {
        return Scope::TooHard;
    }
    // A fair program may skip the spaces beside a word or a border, and may end a line at a NUL.
    let is_plain = |line: &&[u8]| {
        let is_row = line.starts_with(b"|") && !line.ends_with(b" ");
        line.iter()
            .all(|&byte| byte.is_ascii_graphic() || (byte == b' ' && is_row))
    };
    // Writing the draft out again undoes CRLF, blank lines and a missing last newline.
    let is_stated = lines.iter().all(is_plain)
        && draft.to_input() == *input
        && grid.open.concat().contains(&true)
        && is_refused == is_broken;
    match (is_stated, is_refused) {
        (false, _) => Scope::Unstated,
        (true, true) => Scope::Invalid,
        (true, false) => Scope::Valid,
    }
}
