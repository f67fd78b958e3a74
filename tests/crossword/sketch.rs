//! Puzzles as rows and words that tests can cut from filled grids, turn about and write out.

use gridmark::programs::crossword::{Puzzle, parse};

#[derive(Clone, Debug)]
pub struct Sketch {
    /// A star is a star, and anything else an open cell.
    pub rows: Vec<String>,
    pub words: Vec<String>,
}

impl Sketch {
    /// From rows between slashes and words between spaces.
    pub fn new(rows: &str, words: &str) -> Self {
        let rows = rows.split('/').map(String::from).collect();
        Self {
            rows,
            words: words.split_whitespace().map(String::from).collect(),
        }
    }

    /// The puzzle that a filled grid solves, with its words sorted.
    pub fn cut(rows: Vec<String>) -> Self {
        let lines = [rows.clone(), transpose(&rows)].concat();
        let runs = lines
            .iter()
            .flat_map(|line| line.split('*'))
            .filter(|run| !run.is_empty());
        let mut words: Vec<_> = runs.map(String::from).collect();
        words.sort();
        Self { rows, words }
    }

    /// Cut from equal blocks, given as rows between slashes, laid out `across` to a line.
    pub fn of_blocks(blocks: &[impl AsRef<str>], across: usize) -> Self {
        let mut rows = Vec::new();
        for line in blocks.chunks(across) {
            let line: Vec<Vec<_>> = line
                .iter()
                .map(|block| block.as_ref().split('/').collect())
                .collect();
            for row in 0..line[0].len() {
                rows.push(
                    line.iter()
                        .map(|block| block[row])
                        .collect::<Vec<_>>()
                        .join("*"),
                );
            }
            rows.push(String::new());
        }
        rows.pop();
        let width = rows[0].len();
        Self::cut(rows.iter().map(|row| format!("{row:*<width$}")).collect())
    }

    pub fn text(&self) -> String {
        let border = format!("+{}+\n", "-".repeat(self.rows[0].len()));
        let rows = self
            .rows
            .iter()
            .map(|row| format!("|{}|\n", row.replace(|cell| cell != '*', " ")));
        let words = self.words.iter().map(|word| format!("{word}\n"));
        [border.clone(), rows.collect(), border, words.collect()].concat()
    }

    pub fn puzzle(&self) -> Puzzle {
        parse(self.text().as_bytes()).expect("a valid puzzle")
    }
}

pub fn transpose(rows: &[String]) -> Vec<String> {
    let column = |x| {
        rows.iter()
            .map(|row| char::from(row.as_bytes()[x]))
            .collect()
    };
    (0..rows[0].len()).map(column).collect()
}
