//! A trie that stores only the children that exist.
//!
//! Nodes lie in one array, level by level and alphabetically within a level. A node's children
//! are therefore side by side, and a mask of their letters and the place of the first find any
//! of them.

use std::collections::TryReserveError;
use std::iter;

pub struct Trie {
    nodes: Vec<Node>,
    word_count: usize,
}

/// A prefix of at least one word.
#[derive(Clone, Copy)]
pub struct Node {
    /// The letters that have a child, with bit 0 for `a`.
    letters: u32,
    first_child: u32,
    word: u32,
}

impl Node {
    const NO_WORD: u32 = u32::MAX;
    const EMPTY: Self = Self {
        letters: 0,
        first_child: 0,
        word: Self::NO_WORD,
    };

    /// The letters that can extend this prefix, with bit 0 for `a`.
    pub fn letters(self) -> u32 {
        self.letters
    }

    /// The prefix's place in the list of words, if it is one of them.
    pub fn word(self) -> Option<usize> {
        (self.word != Self::NO_WORD).then_some(self.word as usize)
    }
}

impl Trie {
    /// `words` must be in lower case, sorted and distinct.
    pub fn new<'a>(words: impl Iterator<Item = &'a [u8]> + Clone) -> Result<Self, TryReserveError> {
        // A word adds one node to each level below the prefix that it shares with the last word.
        let mut level_sizes = vec![1];
        for (shared, word) in with_shared_prefix(words.clone()) {
            level_sizes.resize(level_sizes.len().max(word.len() + 1), 0);
            for size in &mut level_sizes[shared + 1..=word.len()] {
                *size += 1;
            }
        }

        // One past the newest node of each level. Only the root exists so far.
        let mut level_ends = vec![1];
        let mut node_count = 1;
        for size in &level_sizes[1..] {
            level_ends.push(node_count);
            node_count += size;
        }

        let mut nodes = Vec::new();
        nodes.try_reserve_exact(node_count)?;
        nodes.resize(node_count, Node::EMPTY);
        let mut word_count = 0;
        for (shared, word) in with_shared_prefix(words) {
            for (depth, letter) in word.iter().enumerate().skip(shared) {
                let parent = &mut nodes[level_ends[depth] - 1];
                if parent.letters == 0 {
                    parent.first_child = level_ends[depth + 1] as u32;
                }
                parent.letters |= 1 << (letter - b'a');
                level_ends[depth + 1] += 1;
            }
            nodes[level_ends[word.len()] - 1].word = word_count as u32;
            word_count += 1;
        }
        Ok(Self { nodes, word_count })
    }

    pub fn word_count(&self) -> usize {
        self.word_count
    }

    /// The empty prefix.
    pub fn root(&self) -> Node {
        self.nodes[0]
    }

    /// The children of `node`, each with its letter (0 is `a`).
    pub fn children(&self, node: Node) -> impl Iterator<Item = (usize, Node)> {
        iter::zip(
            bits(node.letters),
            self.nodes[node.first_child as usize..].iter().copied(),
        )
    }

    /// The child of `node` for `letter`, which must be among [`Node::letters`].
    pub fn child(&self, node: Node, letter: usize) -> Node {
        let older_siblings = (node.letters & ((1 << letter) - 1)).count_ones();
        self.nodes[(node.first_child + older_siblings) as usize]
    }
}

/// The place of each set bit of `mask`, lowest first.
pub fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros())?;
        mask &= mask - 1;
        Some(lowest as usize)
    })
}

/// Pairs each word with the length of the prefix that it shares with the word before.
fn with_shared_prefix<'a>(
    words: impl Iterator<Item = &'a [u8]>,
) -> impl Iterator<Item = (usize, &'a [u8])> {
    words.scan(&b""[..], |previous, word| {
        let shared = iter::zip(*previous, word).take_while(|(a, b)| a == b);
        *previous = word;
        Some((shared.count(), word))
    })
}
