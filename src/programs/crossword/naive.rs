//! The plain backtracker: fill the run that the fewest words fit, in every way, and visit every
//! solution. Tests hold the contest solver to its answers.
//!
//! Copies of a word are tried once, so no two visits give the same grid.

use super::puzzle::{Answer, Filling, Grid, OPEN, Puzzle, Run};

/// Solves a puzzle in time proportional to its number of solutions, or worse.
pub fn solve(puzzle: &Puzzle) -> Answer {
    solve_while(puzzle, || true).expect("the search is never told to stop")
}

/// Like [`solve`], but asks `go_on` before every step, and gives up when it says no.
pub fn solve_while(puzzle: &Puzzle, go_on: impl FnMut() -> bool) -> Option<Answer> {
    let mut search = Search {
        words: puzzle.words.clone(),
        go_on,
        count: 0,
        first: None,
    };
    search.fill(&puzzle.grid, &puzzle.runs.iter().collect::<Vec<_>>())?;
    Some(match (search.first, search.count) {
        (None, _) => Answer::None,
        (Some(grid), 1) => Answer::One(Filling(grid)),
        (Some(_), count) => Answer::Many(count.into()),
    })
}

struct Search<F> {
    /// Each word with its unused copies.
    words: Vec<(Vec<u8>, u8)>,
    go_on: F,
    /// Counting by ones cannot overflow this in a lifetime.
    count: u64,
    first: Option<Grid>,
}

impl<F: FnMut() -> bool> Search<F> {
    fn fill(&mut self, grid: &Grid, empty: &[&Run]) -> Option<()> {
        (self.go_on)().then_some(())?;
        let Some(&run) = empty
            .iter()
            .min_by_key(|run| self.fitting(grid, run).count())
        else {
            self.count += 1;
            self.first.get_or_insert_with(|| grid.clone());
            return Some(());
        };
        let mut others = empty.to_vec();
        others.retain(|&other| !std::ptr::eq(other, run));
        for word in self.fitting(grid, run).collect::<Vec<_>>() {
            let mut next = grid.clone();
            for (&cell, &letter) in run.iter().zip(&self.words[word].0) {
                next.cells[cell] = letter;
            }
            self.words[word].1 -= 1;
            self.fill(&next, &others)?;
            self.words[word].1 += 1;
        }
        Some(())
    }

    /// The unused words that agree with the letters already in a run.
    fn fitting(&self, grid: &Grid, run: &Run) -> impl Iterator<Item = usize> {
        (0..self.words.len()).filter(move |&word| {
            let (letters, unused) = &self.words[word];
            let agrees =
                |(&cell, &letter): (&usize, &u8)| [OPEN, letter].contains(&grid.cells[cell]);
            *unused > 0 && letters.len() == run.len() && run.iter().zip(letters).all(agrees)
        })
    }
}
