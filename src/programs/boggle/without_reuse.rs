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
use std::mem;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::board::{Board, Tile};
use super::count::Count;
use super::trie::{Node, Trie, bits};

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
    let squares = board.tiles().len();
    if squares <= u64::BITS as usize {
        search::<u64, N>(board, trie, room::<u64, N>(squares))
    } else {
        search::<BigUint, N>(board, trie, room::<BigUint, N>(squares))
    }
}

/// How many [`Paths`] fit in [`MAX_PATH_MIB`], at a bit for each square.
fn room<S, N>(squares: usize) -> usize {
    (MAX_PATH_MIB << 20) / (size_of::<Paths<S, N>>() + squares / 8)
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

/// A pattern: the paths that show it, and the prefixes that it matches and that can go on.
#[derive(Default)]
struct Pattern<S, N> {
    length: usize,
    /// Empty for the empty pattern, whose next square may be any.
    paths: Vec<Paths<S, N>>,
    /// The number of all those paths.
    ways: N,
    prefixes: Vec<Node>,
    /// The letters that those prefixes can go on with.
    letters: u32,
}

/// The patterns that are one tile longer than another, by that tile.
type Longer<S, N> = [Pattern<S, N>; Tile::KINDS];

/// Holds at most `room` [`Paths`] at a time.
fn search<S: Squares, N: Count>(
    board: &Board,
    trie: &Trie,
    mut room: usize,
) -> Result<Vec<N>, TooManyPaths> {
    let mut counts = vec![N::default(); trie.word_count()];
    let mut pending = vec![Pattern::<S, N> {
        prefixes: vec![trie.root()],
        letters: trie.root().letters(),
        ..Pattern::default()
    }];
    let mut longer = Longer::default();
    while let Some(pattern) = pending.pop() {
        let tiles = pattern.extend_paths(board, room, &mut longer)?;
        pattern.extend_prefixes(trie, tiles, &mut longer, &mut counts);
        room += pattern.paths.len();
        for tile in bits(tiles) {
            let next = mem::take(&mut longer[tile]);
            if next.letters != 0 {
                room -= next.paths.len();
                pending.push(Pattern {
                    length: pattern.length + 1,
                    ..next
                });
            }
        }
    }
    Ok(counts)
}

impl<S: Squares, N: Count> Pattern<S, N> {
    /// Takes every step that some prefix can follow, and returns the mask of the tiles stepped on.
    fn extend_paths(
        &self,
        board: &Board,
        room: usize,
        longer: &mut Longer<S, N>,
    ) -> Result<u32, TooManyPaths> {
        let mut merged = FxHashMap::<(S, usize), N>::default();
        merged.reserve(self.paths.len() * 2);
        let mut step = |used: &S, end: usize, ways: &N| {
            merged.entry((used.with(end), end)).or_default().add(ways);
            let length = self.length + 1;
            if merged.len() > room {
                Err(TooManyPaths { length })
            } else {
                Ok(())
            }
        };
        if self.length == 0 {
            for (square, tile) in board.tiles().iter().enumerate() {
                if tile.letters() & self.letters != 0 {
                    step(&S::default(), square, &N::from(1))?;
                }
            }
        }
        for paths in &self.paths {
            for next in board.moves(paths.end, self.letters) {
                if !paths.used.has(next) {
                    step(&paths.used, next, &paths.ways)?;
                }
            }
        }

        let mut tiles = 0;
        for ((used, end), ways) in merged {
            let tile = board.tiles()[end].index();
            tiles |= 1 << tile;
            longer[tile].ways.add(&ways);
            longer[tile].paths.push(Paths { used, end, ways });
        }
        Ok(tiles)
    }

    /// Follows each prefix onto each of `tiles`, and counts the words that this completes.
    fn extend_prefixes(
        &self,
        trie: &Trie,
        tiles: u32,
        longer: &mut Longer<S, N>,
        counts: &mut [N],
    ) {
        let mut follow = |tile: usize, child: Node| {
            let next = &mut longer[tile];
            if let Some(word) = child.word() {
                counts[word].add(&next.ways);
            }
            if child.letters() != 0 {
                next.letters |= child.letters();
                next.prefixes.push(child);
            }
        };
        let blank = Tile::BLANK.index();
        for &prefix in &self.prefixes {
            for letter in bits(prefix.letters() & tiles) {
                follow(letter, trie.child(prefix, letter));
            }
            if tiles >> blank == 1 {
                trie.children(prefix)
                    .for_each(|(_, child)| follow(blank, child));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::programs::boggle::Query;

    #[test]
    fn room_is_taken_by_every_waiting_pattern_and_given_back() {
        let board = Query::parse(&["1", "4", "abab"]).unwrap().board;
        let trie = Trie::new([&b"aba"[..], b"bab"].into_iter()).unwrap();
        // The most at one time: two paths each for `a` and `b`, and three for `ba`.
        assert_eq!(search::<u64, u64>(&board, &trie, 7).unwrap(), [2, 2]);
        assert_eq!(search::<u64, u64>(&board, &trie, 6).unwrap_err().length, 2);
    }

    #[test]
    fn a_larger_board_leaves_room_for_fewer_paths() {
        assert_eq!(room::<u64, u64>(64), (256 << 20) / (24 + 8));
        assert!(room::<BigUint, u64>(80_000) < (256 << 20) / 10_000);
    }
}
