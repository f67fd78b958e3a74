//! Counts paths that use each square at most once (`-t`).
//!
//! Call the tiles along a path its *pattern*, such as `s__t`. Paths with one pattern spell the
//! same words, so the search runs over patterns and keeps the two sides apart: the prefixes that
//! a pattern matches, and the paths that show it. That costs their sum, where a search by path
//! or by prefix costs their product.
//!
//! A path's future depends only on the set `V` of squares that it has used and the square `s`
//! where it ends, so paths that agree on those are counted together:
//!
//! ```text
//! paths(t, {s}, s)         = 1                                       if s shows the tile t
//! paths(p + t, V + {s}, s) = the sum of paths(p, V, r), r touching s  if s shows t, s not in V
//! count(word)              = the sum of paths(p, V, s) over all p that match the word, V and s
//! ```

use std::hash::Hash;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::board::{Board, Tile};
use super::count::Count;
use super::trie::{Node, Trie};

/// The most memory that unfinished paths may take. Counting them is exponential at worst, and
/// this ends a hopeless search within seconds.
const MAX_PATH_MIB: usize = 256;

#[derive(Debug, thiserror::Error)]
#[error(
    "with -t, the paths of {length} squares on this board need more than {MAX_PATH_MIB} MiB to \
     count; use fewer blanks or shorter words"
)]
pub struct TooManyPaths {
    length: usize,
}

/// The number of paths for each word of `trie`.
pub fn count<N: Count>(board: &Board, trie: &Trie) -> Result<Vec<N>, TooManyPaths> {
    if board.tiles().len() <= u64::BITS as usize {
        search::<u64, N>(board, trie)
    } else {
        search::<BigUint, N>(board, trie)
    }
}

/// A set of squares, one bit each. The default is empty.
trait Squares: Clone + Default + Eq + Hash {
    fn has(&self, square: usize) -> bool;
    fn with(&self, square: usize) -> Self;
}

impl Squares for u64 {
    fn has(&self, square: usize) -> bool {
        self >> square & 1 == 1
    }

    fn with(&self, square: usize) -> Self {
        self | 1 << square
    }
}

impl Squares for BigUint {
    fn has(&self, square: usize) -> bool {
        self.bit(square as u64)
    }

    fn with(&self, square: usize) -> Self {
        let mut more = self.clone();
        more.set_bit(square as u64, true);
        more
    }
}

/// All the paths of one pattern that use the same squares and end on the same one.
struct Paths<S, N> {
    used: S,
    end: usize,
    ways: N,
}

/// A pattern that is still to be extended.
struct Pattern<S, N> {
    length: usize,
    prefixes: Vec<Node>,
    /// Empty for the empty pattern, whose next square may be any.
    paths: Vec<Paths<S, N>>,
}

fn search<S: Squares, N: Count>(board: &Board, trie: &Trie) -> Result<Vec<N>, TooManyPaths> {
    let bytes_each = size_of::<Paths<S, N>>() + board.tiles().len() / 8;
    let mut room = (MAX_PATH_MIB << 20) / bytes_each;
    let mut counts = vec![N::default(); trie.word_count()];
    let mut pending = vec![Pattern::<S, N> {
        length: 0,
        prefixes: vec![trie.root()],
        paths: Vec::new(),
    }];
    while let Some(pattern) = pending.pop() {
        let length = pattern.length + 1;
        let longer = extend(board, &pattern, room).ok_or(TooManyPaths { length })?;
        room += pattern.paths.len();
        for paths in longer.into_iter().filter(|paths| !paths.is_empty()) {
            let letters = board.tiles()[paths[0].end].letters();
            let mut ways = N::default();
            paths.iter().for_each(|paths| ways.add(&paths.ways));

            let mut prefixes = Vec::new();
            for &prefix in &pattern.prefixes {
                for child in trie.children(prefix, letters) {
                    if let Some(word) = child.word() {
                        counts[word].add(&ways);
                    }
                    if child.letters() != 0 {
                        prefixes.push(child);
                    }
                }
            }
            if !prefixes.is_empty() {
                room -= paths.len();
                pending.push(Pattern {
                    length,
                    prefixes,
                    paths,
                });
            }
        }
    }
    Ok(counts)
}

/// The paths one square longer that some prefix can follow, by the tile on that square. `None`
/// if there are more than `room`.
fn extend<S: Squares, N: Count>(
    board: &Board,
    pattern: &Pattern<S, N>,
    room: usize,
) -> Option<[Vec<Paths<S, N>>; Tile::KINDS]> {
    let letters = (pattern.prefixes.iter()).fold(0, |all, prefix| all | prefix.letters());
    let useful = |square: usize| board.tiles()[square].letters() & letters != 0;
    let mut merged = FxHashMap::<(S, usize), N>::default();
    merged.reserve(pattern.paths.len() * 2);
    let mut step = |used: &S, end: usize, ways: &N| {
        if useful(end) && !used.has(end) {
            merged.entry((used.with(end), end)).or_default().add(ways);
        }
        (merged.len() <= room).then_some(())
    };
    if pattern.length == 0 {
        for square in 0..board.tiles().len() {
            step(&S::default(), square, &N::from(1))?;
        }
    }
    for paths in &pattern.paths {
        for &next in board.neighbours(paths.end) {
            step(&paths.used, next, &paths.ways)?;
        }
    }
    let mut by_tile = [const { Vec::new() }; Tile::KINDS];
    for ((used, end), ways) in merged {
        by_tile[board.tiles()[end].index()].push(Paths { used, end, ways });
    }
    Some(by_tile)
}
