//! The search's remembered counts, in bounded memory. A full memo forgets everything, which costs
//! time and nothing else.

use rustc_hash::FxHashMap;

use super::bag::{Bag, Set};
use super::count::Count;

/// A frontier's number and a bag. Many bags share a frontier, so each frontier is stored once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(u64, Bag);

/// While a table grows it has its old slots and twice as many new ones, and some stay empty.
const SLOTS_PER_ENTRY: usize = 4;

#[derive(Default)]
pub struct Memo {
    frontiers: FxHashMap<Box<[Set]>, u64>,
    /// Numbers are never reused, so a key made before the memo forgot is merely useless after.
    frontiers_seen: u64,
    counts: FxHashMap<Key, Count>,
    bytes: usize,
    max_bytes: usize,
}

impl Memo {
    pub fn new(max_bytes: usize) -> Self {
        Self {
            max_bytes,
            ..Self::default()
        }
    }

    pub fn key(&mut self, frontier: &[Set], bag: Bag) -> Key {
        if let Some(&number) = self.frontiers.get(frontier) {
            return Key(number, bag);
        }
        self.make_room(SLOTS_PER_ENTRY * size_of::<(Box<[Set]>, u64)>() + size_of_val(frontier));
        self.frontiers_seen += 1;
        self.frontiers.insert(frontier.into(), self.frontiers_seen);
        Key(self.frontiers_seen, bag)
    }

    pub fn get(&self, key: Key) -> Option<Count> {
        self.counts.get(&key).copied()
    }

    pub fn insert(&mut self, key: Key, count: Count) {
        self.make_room(SLOTS_PER_ENTRY * size_of::<(Key, Count)>());
        self.counts.insert(key, count);
    }

    pub fn forget(&mut self) {
        *self = Self {
            frontiers_seen: self.frontiers_seen,
            ..Self::new(self.max_bytes)
        };
    }

    fn make_room(&mut self, bytes: usize) {
        if self.bytes + bytes > self.max_bytes {
            self.forget();
        }
        self.bytes += bytes;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frontiers_count_against_the_memory_too() {
        // Each takes four slots of 24 bytes, and 8 bytes of its own.
        let mut memo = Memo::new(10 * 104);
        for frontier in 0..10 {
            memo.key(&[frontier], 7);
        }
        assert_eq!(memo.frontiers.len(), 10);
        memo.key(&[10], 7);
        assert_eq!(memo.frontiers.len(), 1);
    }

    #[test]
    fn a_key_from_before_forgetting_never_answers_for_another_frontier() {
        let mut memo = Memo::new(1 << 20);
        let stale = memo.key(&[1], 7);
        memo.forget();
        memo.insert(stale, Count::ONE);
        let fresh = memo.key(&[2], 7);
        assert_eq!(memo.get(fresh), None);
    }
}
