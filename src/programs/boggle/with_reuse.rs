//! Counts paths that may come back to a square.
//!
//! Such a path's future depends only on where it ends. So with `paths(p, s)` for the number of
//! paths that spell the prefix `p` and end on square `s`:
//!
//! ```text
//! paths(c, s)     = 1                                        if s matches the letter c
//! paths(p + c, s) = the sum of paths(p, r), r touching s     if s matches the letter c
//! count(word)     = the sum of paths(word, s) over all s
//! ```
//!
//! The trie lets words share the work on their common prefixes.

use std::mem;

use super::board::Board;
use super::count::Count;
use super::trie::Trie;

/// A number of ways to step onto a square, and the letters that the square matches.
struct Step<N> {
    square: usize,
    letters: u32,
    ways: N,
}

/// The number of paths for each word of `trie`.
pub fn count<N: Count>(board: &Board, trie: &Trie) -> Vec<N> {
    let mut counts = vec![N::default(); trie.word_count()];
    let mut sums = vec![N::default(); board.tiles().len()];

    // The prefixes still to extend, each with the place in `stacked` where its next steps start.
    // The stack is our own because a word may be far longer than the call stack is deep.
    let mut pending = vec![(trie.root(), 0)];
    let mut stacked: Vec<_> = (0..sums.len())
        .map(|square| Step::new(board, square, N::from(1)))
        .collect();
    let mut steps = Vec::new();
    while let Some((prefix, start)) = pending.pop() {
        steps.clear();
        steps.extend(stacked.drain(start..));
        for (letter, child) in trie.children(prefix) {
            let paths = steps.iter().filter(|step| step.letters >> letter & 1 == 1);
            if let Some(word) = child.word() {
                paths.clone().for_each(|path| counts[word].add(&path.ways));
            }
            if child.letters() != 0 {
                let start = stacked.len();
                push_next_steps(board, paths, child.letters(), &mut sums, &mut stacked);
                if stacked.len() > start {
                    pending.push((child, start));
                }
            }
        }
    }
    counts
}

impl<N> Step<N> {
    fn new(board: &Board, square: usize, ways: N) -> Self {
        Self {
            square,
            letters: board.tiles()[square].letters(),
            ways,
        }
    }
}

/// Pushes the ways to step from `paths` onto each square that matches one of `letters`. `sums`
/// has a zero for every square, before and after.
fn push_next_steps<'a, N: Count + 'a>(
    board: &Board,
    paths: impl Iterator<Item = &'a Step<N>>,
    letters: u32,
    sums: &mut [N],
    steps: &mut Vec<Step<N>>,
) {
    let start = steps.len();
    for path in paths {
        for next in board.moves(path.square, letters) {
            if sums[next] == N::default() {
                steps.push(Step::new(board, next, N::default()));
            }
            sums[next].add(&path.ways);
        }
    }
    for step in &mut steps[start..] {
        step.ways = mem::take(&mut sums[step.square]);
    }
}
