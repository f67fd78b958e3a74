//! Acts out the backtrackers that students write, to keep only puzzles that all of them finish at
//! once. Their work is counted, not timed, so a seed makes the same puzzle on every machine.

use super::draft::Line;
use super::grid::{Grid, Run};

/// The unit of work is one word tried against one run, which takes unoptimised C about 10 ns.
const WORK_LIMIT: usize = 600_000;
/// The work of placing a word and taking it back.
const WORK_PER_STEP: usize = 100;
/// In a word, agrees with every letter.
const WILDCARD: u8 = b'?';

/// A bit for each word, by its place in the list.
type WordSet = u64;

/// What a solver takes "the most constrained run" to mean.
#[derive(Clone, Copy)]
enum Measure {
    FewestWords,
    FewestDistinctWords,
    MostLettersKnown,
    /// The solver fixes its order beforehand, so the tie-break alone decides.
    Nothing,
}

#[derive(Clone, Copy)]
enum TieBreak {
    First,
    Last,
    Longest,
    Shortest,
    Scrambled,
}

type Strategy = (Measure, TieBreak);

const STRATEGIES: [Strategy; 11] = [
    (Measure::FewestDistinctWords, TieBreak::First),
    (Measure::Nothing, TieBreak::Longest),
    (Measure::Nothing, TieBreak::First),
    (Measure::MostLettersKnown, TieBreak::Longest),
    (Measure::FewestWords, TieBreak::Shortest),
    (Measure::FewestDistinctWords, TieBreak::Shortest),
    (Measure::FewestWords, TieBreak::Last),
    (Measure::FewestDistinctWords, TieBreak::Longest),
    (Measure::FewestWords, TieBreak::First),
    (Measure::FewestDistinctWords, TieBreak::Scrambled),
    (Measure::FewestWords, TieBreak::Scrambled),
];

/// The number of solutions of a valid puzzle, unless some strategy finds it hard work.
pub fn count_if_easy(grid: &Grid, words: &[Line]) -> Option<usize> {
    let puzzle = Puzzle::new(&grid.runs(), words);
    STRATEGIES.into_iter().try_fold(0, |_, strategy| {
        let search = puzzle.search(strategy);
        (search.work <= WORK_LIMIT).then_some(search.solutions)
    })
}

/// For each run, the index of its word in a valid list: in a solution, or else in a filling where
/// only one word disagrees with the others.
pub fn nearest_filling(runs: &[Run], words: &[Line]) -> Option<Vec<usize>> {
    let fill = |words: &[Line]| Puzzle::new(runs, words).search(STRATEGIES[0]).first_filling;
    fill(words).or_else(|| {
        (0..words.len()).find_map(|misfit| {
            let mut words = words.to_vec();
            words[misfit].fill(WILDCARD);
            fill(&words)
        })
    })
}

struct Puzzle<'a> {
    words: &'a [Line],
    /// For each cell of each run: the run that crosses there, and the cell's offset in that run.
    crossings: Vec<Vec<(usize, usize)>>,
    /// By offset and letter: the words that have that letter there.
    having: Vec<[WordSet; 26]>,
    /// For each word: the next one that equals it, if any.
    next_copy: Vec<WordSet>,
}

/// A run that has no word yet.
#[derive(Clone, Copy)]
struct Gap {
    run: usize,
    fitting: WordSet,
    letters_known: usize,
}

impl<'a> Puzzle<'a> {
    fn new(runs: &[Run], words: &'a [Line]) -> Self {
        let mut visits = Vec::new();
        for (index, run) in runs.iter().enumerate() {
            visits.extend((run.cells.iter().zip(0..)).map(|(&cell, at)| (cell, index, at)));
        }
        // Every open cell is in exactly two runs, so sorting pairs its visits.
        visits.sort_unstable();
        let mut crossings: Vec<_> = runs.iter().map(|r| vec![(0, 0); r.cells.len()]).collect();
        for &[(_, one, at_one), (_, other, at_other)] in visits.as_chunks().0 {
            crossings[one][at_one] = (other, at_other);
            crossings[other][at_other] = (one, at_one);
        }

        let mut having = vec![[0; 26]; words.iter().map(Vec::len).max().unwrap_or(0)];
        for (index, word) in words.iter().enumerate() {
            for (by_letter, &letter) in having.iter_mut().zip(word) {
                match letter {
                    WILDCARD => by_letter.iter_mut().for_each(|set| *set |= 1 << index),
                    _ => by_letter[usize::from(letter - b'a')] |= 1 << index,
                }
            }
        }

        let next_copy = (0..words.len()).map(|index| {
            let next = (index + 1..words.len()).find(|&later| words[later] == words[index]);
            next.map_or(0, |later| 1 << later)
        });
        Self {
            words,
            crossings,
            having,
            next_copy: next_copy.collect(),
        }
    }

    fn search(&self, strategy: Strategy) -> Search<'_> {
        let of_length = |length| {
            (self.words.iter().zip(0..))
                .filter(|(word, _)| word.len() == length)
                .fold(0, |set, (_, index)| set | 1 << index)
        };
        let gaps: Vec<Gap> = (self.crossings.iter().zip(0..))
            .map(|(cells, run)| Gap {
                run,
                fitting: of_length(cells.len()),
                letters_known: 0,
            })
            .collect();
        let later_copies = self.next_copy.iter().fold(0, |set, copy| set | copy);
        let mut search = Search {
            puzzle: self,
            strategy,
            filling: vec![0; gaps.len()],
            first_filling: None,
            solutions: 0,
            work: 0,
        };
        search.fill(&gaps, !later_copies);
        search
    }

    /// The gaps that remain once `run` takes `word`.
    fn place(&self, gaps: &[Gap], run: usize, word: usize) -> Vec<Gap> {
        let mut rest = Vec::with_capacity(gaps.len());
        for &gap in gaps {
            if gap.run != run {
                let fitting = gap.fitting & !(1 << word);
                rest.push(Gap { fitting, ..gap });
            }
        }
        for (&(crossed, at), &letter) in self.crossings[run].iter().zip(&self.words[word]) {
            if let Ok(gap) = rest.binary_search_by_key(&crossed, |gap| gap.run)
                && letter != WILDCARD
            {
                rest[gap].fitting &= self.having[at][usize::from(letter - b'a')];
                rest[gap].letters_known += 1;
            }
        }
        rest
    }
}

struct Search<'a> {
    puzzle: &'a Puzzle<'a>,
    strategy: Strategy,
    filling: Vec<usize>,
    first_filling: Option<Vec<usize>>,
    solutions: usize,
    work: usize,
}

impl Search<'_> {
    /// `offered` holds the first unused copy of each word.
    fn fill(&mut self, gaps: &[Gap], offered: WordSet) {
        self.work += WORK_PER_STEP + gaps.len() * self.puzzle.words.len();
        let Some(gap) = gaps.iter().min_by_key(|gap| self.rank(gap, offered)) else {
            self.solutions += 1;
            self.first_filling
                .get_or_insert_with(|| self.filling.clone());
            return;
        };
        let mut choices = gap.fitting & offered;
        while choices != 0 && self.work <= WORK_LIMIT {
            let word = choices.trailing_zeros() as usize;
            choices &= choices - 1;
            self.filling[gap.run] = word;
            let offered = offered & !(1 << word) | self.puzzle.next_copy[word];
            self.fill(&self.puzzle.place(gaps, gap.run, word), offered);
        }
    }

    /// The gap with the lowest rank is filled next.
    fn rank(&self, gap: &Gap, offered: WordSet) -> (usize, usize) {
        let length = self.puzzle.crossings[gap.run].len();
        let (measure, tie_break) = self.strategy;
        let freedom = match measure {
            Measure::FewestWords => gap.fitting.count_ones() as usize,
            Measure::FewestDistinctWords => (gap.fitting & offered).count_ones() as usize,
            Measure::MostLettersKnown => usize::MAX - gap.letters_known,
            Measure::Nothing => 0,
        };
        let order = match tie_break {
            TieBreak::First => gap.run,
            TieBreak::Last => usize::MAX - gap.run,
            TieBreak::Longest => usize::MAX - length,
            TieBreak::Shortest => length,
            // Any prime above the number of runs gives an order that changes from step to step.
            TieBreak::Scrambled => (gap.run + 1) * self.work % 61,
        };
        (freedom, order)
    }
}
