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
use super::trie::{Node, Trie, bits};

/// A count for each square where it is not zero.
type BySquare<N> = Vec<(usize, N)>;

/// The number of paths for each word of `trie`.
pub fn count<N: Count>(board: &Board, trie: &Trie) -> Vec<N> {
    let mut counts = vec![N::default(); trie.word_count()];
    let mut scratch = vec![N::default(); board.tiles().len()];
    let anywhere = (0..scratch.len()).map(|square| (square, N::from(1)));

    // Each prefix still to extend, with the ways to take the next step onto each square. The
    // stack is our own because a word may be far longer than the call stack is deep.
    let mut pending: Vec<(Node, BySquare<N>)> = vec![(trie.root(), anywhere.collect())];
    while let Some((prefix, steps)) = pending.pop() {
        let letters = prefix.letters();
        for (letter, child) in bits(letters).zip(trie.children(prefix, letters)) {
            let paths = steps
                .iter()
                .filter(|(square, _)| board.tiles()[*square].letters() & letter != 0);
            if let Some(word) = child.word() {
                paths.clone().for_each(|(_, ways)| counts[word].add(ways));
            }
            if child.letters() != 0 {
                let steps = next_steps(board, paths, child.letters(), &mut scratch);
                if !steps.is_empty() {
                    pending.push((child, steps));
                }
            }
        }
    }
    counts
}

/// The ways to step from `paths` onto each square that matches one of `letters`. `scratch` has a
/// zero for every square, before and after.
fn next_steps<'a, N: Count + 'a>(
    board: &Board,
    paths: impl Iterator<Item = &'a (usize, N)>,
    letters: u32,
    scratch: &mut [N],
) -> BySquare<N> {
    let mut steps = Vec::new();
    for (square, ways) in paths {
        for &next in board.neighbours(*square) {
            if board.tiles()[next].letters() & letters != 0 {
                if scratch[next] == N::default() {
                    steps.push((next, N::default()));
                }
                scratch[next].add(ways);
            }
        }
    }
    for (square, ways) in &mut steps {
        mem::swap(ways, &mut scratch[*square]);
    }
    steps
}
