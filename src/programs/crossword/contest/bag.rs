//! Sets and multisets in one machine word.

use std::iter;

/// A set of runs or of different words, a bit for each.
pub type Set = u64;

/// The members of a set, in increasing order.
pub fn members(mut set: Set) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let member = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(member)
    })
}

/// The set with these members.
pub fn set_of(members: impl IntoIterator<Item = usize>) -> Set {
    members.into_iter().fold(0, |set, member| set | 1 << member)
}

/// A multiset: a bit field for each kind of item holds its number of copies.
pub type Bag = u64;

/// Where each kind's field lies. A field for n copies takes at most n bits, so 60 items fit.
pub struct Packing {
    /// Each field's first bit, and the mask of its width.
    fields: Vec<(u32, u64)>,
    /// The bit just above each field, where a borrow out of it shows.
    borrows: u64,
}

impl Packing {
    /// Makes room for this many copies of each kind.
    pub fn new(copies: impl IntoIterator<Item = u64>) -> Self {
        let mut packing = Self {
            fields: Vec::new(),
            borrows: 0,
        };
        let mut start = 0;
        for copies in copies {
            let width = copies.ilog2() + 1;
            packing.fields.push((start, (1 << width) - 1));
            start += width;
            packing.borrows |= 1 << start;
        }
        packing
    }

    /// The bag with one item of this kind. Bags add and subtract as numbers.
    pub fn one(&self, kind: usize) -> Bag {
        1 << self.fields[kind].0
    }

    pub fn copies(&self, bag: Bag, kind: usize) -> u64 {
        let (start, mask) = self.fields[kind];
        bag >> start & mask
    }

    /// The kinds that a bag has a copy of.
    pub fn kinds(&self, bag: Bag) -> Set {
        set_of((0..self.fields.len()).filter(|&kind| self.copies(bag, kind) > 0))
    }

    /// Whether `bag` has all of `part`: it has unless subtracting borrows across a field's edge.
    pub fn contains(&self, bag: Bag, part: Bag) -> bool {
        (bag.wrapping_sub(part) ^ bag ^ part) & self.borrows == 0
    }
}
