//! The shape of a crossword, its runs, and random shapes. Unlike the reference's grid, this one may
//! break the limits.

use rand::Rng;

use crate::hunt::generator::Random;

/// A row and a column, counted from 0.
pub type Position = (usize, usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Across,
    Down,
}

pub struct Run {
    pub direction: Direction,
    pub cells: Vec<Position>,
}

#[derive(Clone)]
pub struct Grid {
    /// Rows of equal length, with `false` for a star.
    pub open: Vec<Vec<bool>>,
}

impl Grid {
    pub fn height(&self) -> usize {
        self.open.len()
    }

    pub fn width(&self) -> usize {
        self.open.first().map_or(0, Vec::len)
    }

    /// The runs, in the reading order of their first cells.
    pub fn runs(&self) -> Vec<Run> {
        let mut runs = Vec::new();
        let mut split = |direction, line: Vec<Position>| {
            let stretches = line.split(|&(row, column)| !self.open[row][column]);
            runs.extend(
                stretches
                    .filter(|cells| !cells.is_empty())
                    .map(|cells| Run {
                        direction,
                        cells: cells.to_vec(),
                    }),
            );
        };
        for row in 0..self.height() {
            let line = (0..self.width()).map(|column| (row, column));
            split(Direction::Across, line.collect());
        }
        for column in 0..self.width() {
            let line = (0..self.height()).map(|row| (row, column));
            split(Direction::Down, line.collect());
        }
        runs.sort_by_key(|run| run.cells[0]);
        runs
    }

    /// A grid of this size with at least one run and at most `most_runs`, which must be 2 or more.
    pub fn random(random: &mut Random, height: usize, width: usize, most_runs: usize) -> Self {
        loop {
            let grid = if random.random() {
                let runs = random.random_range(0..=most_runs);
                let stars = random.random_range(0..=height * width / 2);
                Self::starred(random, height, width, stars, runs)
            } else {
                Self::carved(random, height, width)
            };
            if (1..=most_runs).contains(&grid.runs().len()) {
                return grid;
            }
        }
    }

    /// An open grid that takes up to `stars` stars, stopping once it has `enough_runs`.
    pub fn starred(
        random: &mut Random,
        height: usize,
        width: usize,
        stars: usize,
        enough_runs: usize,
    ) -> Self {
        let mut grid = Self::filled(height, width, true);
        let mut runs = height + width;
        for _ in 0..stars {
            if runs >= enough_runs {
                break;
            }
            let (row, column) = grid.random_position(random);
            if std::mem::take(&mut grid.open[row][column]) {
                // The cell's two runs are gone, and each open neighbour now ends a run of its own.
                runs = runs + grid.open_neighbours((row, column)) - 2;
            }
        }
        grid
    }

    /// A grid of stars with a few straight strokes cut into it.
    fn carved(random: &mut Random, height: usize, width: usize) -> Self {
        let mut grid = Self::filled(height, width, false);
        for _ in 0..random.random_range(1..=5) {
            let (row, column) = grid.random_position(random);
            if random.random() {
                grid.open[row][random_span(random, width)].fill(true);
            } else {
                for cells in &mut grid.open[random_span(random, height)] {
                    cells[column] = true;
                }
            }
        }
        grid
    }

    pub fn filled(height: usize, width: usize, open: bool) -> Self {
        Self {
            open: vec![vec![open; width]; height],
        }
    }

    pub fn random_position(&self, random: &mut Random) -> Position {
        (
            random.random_range(0..self.height()),
            random.random_range(0..self.width()),
        )
    }

    fn open_neighbours(&self, (row, column): Position) -> usize {
        let (above, left) = (row.wrapping_sub(1), column.wrapping_sub(1));
        [
            (above, column),
            (row + 1, column),
            (row, left),
            (row, column + 1),
        ]
        .into_iter()
        .filter_map(|(row, column)| self.open.get(row)?.get(column))
        .filter(|&&open| open)
        .count()
    }
}

/// A part of `0..limit`, with every length equally likely.
fn random_span(random: &mut Random, limit: usize) -> std::ops::Range<usize> {
    let length = random.random_range(1..=limit);
    let start = random.random_range(0..=limit - length);
    start..start + length
}
