//! A puzzle as constraints: every empty run has a set of candidate words, and placing a word
//! narrows the sets of the runs that cross it.

use std::array;

use super::bag::{Bag, Packing, Set, members, set_of};
use crate::programs::crossword::{MAX_SIDE, MAX_WORDS, Puzzle};

/// Where a cell of one run lies in the other run through it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Crossing {
    pub run: usize,
    pub position: usize,
}

/// What never changes during a search.
pub struct Board<'a> {
    pub puzzle: &'a Puzzle,
    pub packing: Packing,
    /// For each run, a crossing for each cell.
    pub crossings: Vec<Vec<Crossing>>,
    /// For each run, the runs that cross it.
    pub neighbours: Vec<Set>,
    /// For each run, the runs of its length, which compete with it for words.
    pub rivals: Vec<Set>,
    /// For each position and letter, the words with that letter there.
    words_with: [[Set; 26]; MAX_SIDE],
}

/// A partly filled board.
#[derive(Clone)]
pub struct State {
    pub empty: Set,
    /// The words left, with their copies.
    pub bag: Bag,
    /// The words with a copy left.
    pub unused: Set,
    /// For an empty run, the words that may still fit. For a filled one, its word.
    pub candidates: [Set; MAX_WORDS],
}

/// How far the consequences of a placement are followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lookahead {
    /// To the runs that cross the word: cheap, and enough where most placements lead somewhere.
    Crossings,
    /// Until every candidate has a partner at each of its crossings (arc consistency).
    Everywhere,
}

impl<'a> Board<'a> {
    pub fn new(puzzle: &'a Puzzle) -> Self {
        let Puzzle { grid, runs, words } = puzzle;
        let mut through = vec![Vec::new(); grid.cells.len()];
        for (run, cells) in runs.iter().enumerate() {
            for (position, &cell) in cells.iter().enumerate() {
                through[cell].push(Crossing { run, position });
            }
        }
        let other = |run, cell: usize| through[cell][usize::from(through[cell][0].run == run)];
        let crossings: Vec<Vec<_>> = (0..runs.len())
            .map(|run| runs[run].iter().map(|&cell| other(run, cell)).collect())
            .collect();
        let mut words_with = [[0; 26]; MAX_SIDE];
        for (word, (letters, _)) in words.iter().enumerate() {
            for (position, letter) in letters.iter().enumerate() {
                words_with[position][usize::from(letter - b'a')] |= 1 << word;
            }
        }
        let of_length = |length| set_of((0..runs.len()).filter(|&run| runs[run].len() == length));
        Self {
            puzzle,
            packing: Packing::new(words.iter().map(|&(_, copies)| copies.into())),
            neighbours: crossings
                .iter()
                .map(|all| set_of(all.iter().map(|at| at.run)))
                .collect(),
            rivals: runs.iter().map(|run| of_length(run.len())).collect(),
            crossings,
            words_with,
        }
    }

    /// These runs, empty, with all the words of their lengths.
    pub fn start(&self, runs: Set) -> State {
        let words = &self.puzzle.words;
        let mut state = State {
            empty: runs,
            bag: 0,
            unused: 0,
            candidates: [0; MAX_WORDS],
        };
        for run in members(runs) {
            let length = self.crossings[run].len();
            state.candidates[run] =
                set_of((0..words.len()).filter(|&w| words[w].0.len() == length));
            state.unused |= state.candidates[run];
        }
        let all_copies = |word| self.packing.one(word) * u64::from(words[word].1);
        state.bag = members(state.unused).map(all_copies).sum();
        state
    }

    /// For each letter, the words that have it an odd number of times.
    pub fn odd_words(&self) -> [Set; 26] {
        array::from_fn(|letter| {
            self.words_with
                .iter()
                .fold(0, |odd, with| odd ^ with[letter])
        })
    }

    /// Writes a candidate into a run. Returns false if that leaves some run without candidates.
    pub fn place(&self, state: &mut State, run: usize, word: usize, lookahead: Lookahead) -> bool {
        state.empty &= !(1 << run);
        state.candidates[run] = 1 << word;
        state.bag -= self.packing.one(word);
        let mut narrowed = 0;
        if self.packing.copies(state.bag, word) == 0 {
            state.unused &= !(1 << word);
            for rival in members(self.rivals[run] & state.empty) {
                if !state.narrow(rival, !(1 << word), &mut narrowed) {
                    return false;
                }
            }
        }
        if self.neighbours[run] & state.empty != 0 {
            // A filled run that crosses this one already agrees with it, so it is left as it is.
            for (at, letter) in self.crossings[run].iter().zip(&self.puzzle.words[word].0) {
                let agreeing = self.words_with[at.position][usize::from(letter - b'a')];
                if !state.narrow(at.run, agreeing, &mut narrowed) {
                    return false;
                }
            }
        }
        lookahead == Lookahead::Crossings || self.propagate(state, narrowed)
    }

    /// Passes the losses of the `narrowed` runs on to their neighbours, until none loses more.
    fn propagate(&self, state: &mut State, mut narrowed: Set) -> bool {
        while let Some(run) = members(narrowed).next() {
            narrowed &= !(1 << run);
            for (position, at) in self.crossings[run].iter().enumerate() {
                if state.empty & 1 << at.run == 0 {
                    continue;
                }
                let (mut unseen, mut agreeing) = (state.candidates[run], 0);
                while let Some(word) = members(unseen).next() {
                    let letter = usize::from(self.puzzle.words[word].0[position] - b'a');
                    unseen &= !self.words_with[position][letter];
                    agreeing |= self.words_with[at.position][letter];
                }
                if !state.narrow(at.run, agreeing, &mut narrowed) {
                    return false;
                }
            }
        }
        true
    }
}

impl State {
    /// Keeps only the `allowed` candidates of a run, and says whether any is left.
    fn narrow(&mut self, run: usize, allowed: Set, narrowed: &mut Set) -> bool {
        *narrowed |= Set::from(self.candidates[run] & !allowed != 0) << run;
        self.candidates[run] &= allowed;
        self.candidates[run] != 0
    }

    /// The empty run with the fewest candidates.
    pub fn tightest(&self) -> Option<usize> {
        members(self.empty).min_by_key(|&run| self.candidates[run].count_ones())
    }
}

/// Splits `runs` into the classes that `links` connects.
pub fn components(mut runs: Set, links: impl Fn(usize) -> Set) -> Vec<Set> {
    let mut components = Vec::new();
    while let Some(first) = members(runs).next() {
        let (mut component, mut fresh) = (0, 1 << first);
        while fresh != 0 {
            component |= fresh;
            fresh = members(fresh).fold(0, |set, run| set | links(run)) & !component;
        }
        components.push(component);
        runs &= !component;
    }
    components
}
