//! Recipes for valid puzzles. Each cuts the words out of a grid filled with random letters, and tries
//! again until the puzzle is easy and has the kind of answer that it wants.

use std::ops::RangeBounds;

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::draft::{Draft, Line};
use super::grid::Grid;
use super::search::count_if_easy;
use crate::hunt::generator::Random;
use crate::programs::crossword::{MAX_SIDE, MAX_WORDS};

pub const ALPHABET: &[u8] = b"abcdefghijklmnopqrstuvwxyz";

pub fn one_solution(random: &mut Random) -> Draft {
    easy_puzzle(random, 1..=1, |random| {
        let grid = modest_grid(random);
        with_words(random, grid, &[2, 4, 26, 26])
    })
}

/// A near miss, which a solver that skips one comparison would fill.
pub fn no_solution(random: &mut Random) -> Draft {
    easy_puzzle(random, 0..=0, |random| {
        let grid = modest_grid(random);
        let (grid, mut words) = with_words(random, grid, &[2, 4, 26, 26]);
        spoil(random, &mut words);
        (grid, words)
    })
}

pub fn many_solutions(random: &mut Random) -> Draft {
    let at_least = pick(random, &[2, 2, 2, 2, 3, 3, 10, 100]);
    easy_puzzle(random, at_least.., |random| {
        let (height, width) = (random.random_range(1..=4), random.random_range(1..=6));
        let stars = random.random_range(0..=2 * height * width);
        let mut grid = Grid::starred(random, height, width, stars, MAX_WORDS);
        let (row, column) = grid.random_position(random);
        grid.open[row][column] = true;
        with_words(random, grid, &[3, 26, 26])
    })
}

pub fn equal_words(random: &mut Random) -> Draft {
    loop {
        let draft = easy_puzzle(random, 1.., |random| {
            if random.random_ratio(1, 3) {
                return near_twins(random);
            }
            let grid = small_grid(random);
            with_words(random, grid, &[1, 2, 2, 3])
        });
        if draft.has_equal_words() {
            return draft;
        }
    }
}

/// Two rows that differ in one letter, which a partial comparison takes for equal words.
fn near_twins(random: &mut Random) -> (Grid, Vec<Line>) {
    let width = random.random_range(2..=MAX_SIDE);
    let mut letters = vec![random_word(random, ALPHABET, width); 2];
    letters[1][index_favouring_ends(random, width)] = pick(random, ALPHABET);
    cut_words(random, Grid::filled(2, width, true), &letters)
}

/// Every height and width, with the limit the likeliest.
pub fn any_size(random: &mut Random) -> Draft {
    let mut side = || random.random_range(1..=MAX_SIDE + 3).min(MAX_SIDE);
    let (height, width) = (side(), side());
    easy_puzzle(random, .., |random| {
        let grid = Grid::random(random, height, width, MAX_WORDS);
        let (grid, mut words) = with_words(random, grid, &[4, 26, 26]);
        if random.random_ratio(1, 4) {
            spoil(random, &mut words);
        }
        (grid, words)
    })
}

pub fn most_words(random: &mut Random) -> Draft {
    easy_puzzle(random, 1.., |random| {
        let grid = grid_with_runs(random, MAX_WORDS);
        with_words(random, grid, &[26])
    })
}

fn easy_puzzle(
    random: &mut Random,
    solutions: impl RangeBounds<usize>,
    attempt: impl Fn(&mut Random) -> (Grid, Vec<Line>),
) -> Draft {
    loop {
        let (grid, words) = attempt(random);
        if count_if_easy(&grid, &words).is_some_and(|count| solutions.contains(&count)) {
            return Draft::new(&grid, words);
        }
    }
}

/// Fills the grid from an alphabet of one of these sizes, and lists its words in random order.
pub fn with_words(random: &mut Random, grid: Grid, alphabet_sizes: &[usize]) -> (Grid, Vec<Line>) {
    let size = pick(random, alphabet_sizes);
    let alphabet: Line = ALPHABET.choose_multiple(random, size).copied().collect();
    let letters: Vec<Line> = (0..grid.height())
        .map(|_| random_word(random, &alphabet, grid.width()))
        .collect();
    cut_words(random, grid, &letters)
}

fn cut_words(random: &mut Random, grid: Grid, letters: &[Line]) -> (Grid, Vec<Line>) {
    let mut words: Vec<Line> = (grid.runs().iter())
        .map(|run| run.cells.iter().map(|&(r, c)| letters[r][c]).collect())
        .collect();
    words.shuffle(random);
    (grid, words)
}

/// Changes one word and keeps its length.
fn spoil(random: &mut Random, words: &mut [Line]) {
    let other = words[random.random_range(0..words.len())].clone();
    let word = &mut words[random.random_range(0..words.len())];
    match random.random_range(0..4) {
        0 => word.reverse(),
        1 if other.len() == word.len() => *word = other,
        _ => {
            let at = index_favouring_ends(random, word.len());
            word[at] = pick(random, ALPHABET);
        }
    }
}

fn small_grid(random: &mut Random) -> Grid {
    let (height, width) = (random.random_range(1..=4), random.random_range(1..=5));
    Grid::random(random, height, width, MAX_WORDS)
}

/// A grid that is small, or long in one direction only.
fn modest_grid(random: &mut Random) -> Grid {
    let short = random.random_range(1..=3);
    let long = random.random_range(1..=MAX_SIDE);
    match random.random_range(0..4) {
        0 => Grid::random(random, short, long, MAX_WORDS),
        1 => Grid::random(random, long, short, MAX_WORDS),
        _ => small_grid(random),
    }
}

/// A large grid with exactly this many runs, which must be near the limit.
pub fn grid_with_runs(random: &mut Random, runs: usize) -> Grid {
    loop {
        let mut side = || random.random_range(10..=MAX_SIDE);
        let (height, width) = (side(), side());
        let grid = Grid::starred(random, height, width, height * width, runs);
        if grid.runs().len() == runs {
            return grid;
        }
    }
}

pub fn random_word(random: &mut Random, alphabet: &[u8], length: usize) -> Line {
    (0..length).map(|_| pick(random, alphabet)).collect()
}

/// An index below `length`. Loops go wrong at their ends, so those are likelier.
pub fn index_favouring_ends(random: &mut Random, length: usize) -> usize {
    let any = random.random_range(0..length);
    pick(random, &[0, length - 1, any, any])
}

pub fn pick<T: Copy>(random: &mut Random, choices: &[T]) -> T {
    choices[random.random_range(0..choices.len())]
}
