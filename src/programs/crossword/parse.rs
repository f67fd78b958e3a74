//! Reads and validates a puzzle a line at a time, so that bad input is refused at its first fault
//! and endless input costs no memory.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Read};

use thiserror::Error;

use super::puzzle::{Grid, MAX_SIDE, MAX_WORDS, OPEN, Puzzle, STAR};

/// A puzzle has at most 78 lines that are not blank. This limit ends an endless run of blank ones.
const MAX_LINES: usize = 100_000;
/// No valid line is nearly this long, so the start of a longer one is enough to refuse it.
const LINE_PREFIX: u64 = 256;
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// Why an input is not a puzzle.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum InvalidPuzzle {
    #[error("line {line}: {problem}")]
    Line { line: usize, problem: Problem },
    #[error("length {length}: the grid has {runs} run(s), but the list has {words} word(s)")]
    Mismatch {
        length: usize,
        runs: usize,
        words: usize,
    },
}

/// What is wrong with one line. Columns count bytes from 1.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum Problem {
    #[error("expected the top border: '+', one '-' a column, and '+'")]
    TopBorder,
    #[error("the grid has no columns")]
    NoColumns,
    #[error("the grid has more than {MAX_SIDE} columns")]
    TooWide,
    #[error("the grid has no rows")]
    NoRows,
    #[error("the grid has more than {MAX_SIDE} rows")]
    TooTall,
    #[error("the input ends before the bottom border")]
    Unfinished,
    #[error("the bottom border differs from the top one")]
    BottomBorder,
    #[error("expected a row that starts with '|', or the bottom border")]
    RowStart,
    #[error("the row does not end with '|'")]
    RowEnd,
    #[error("the row goes on past the border")]
    LongRow,
    #[error("the row is {found} wide, but the border is {expected} wide")]
    RowWidth { found: usize, expected: usize },
    #[error("'{}' in column {column} is neither a space nor '*'", .byte.escape_ascii())]
    Cell { column: usize, byte: u8 },
    #[error("'{}' in column {column} is not a letter from a to z", .byte.escape_ascii())]
    Letter { column: usize, byte: u8 },
    #[error("the word is longer than {MAX_SIDE} letters, so no run can hold it")]
    LongWord,
    #[error("there are more than {MAX_WORDS} words")]
    TooManyWords,
    #[error("the input has more than {MAX_LINES} lines")]
    TooManyLines,
}

/// Parses a whole input.
pub fn parse(mut input: &[u8]) -> Result<Puzzle, InvalidPuzzle> {
    read(&mut input).expect("reading a slice cannot fail")
}

/// Parses a stream, reading no further than its first fault.
pub(super) fn read(input: &mut dyn BufRead) -> io::Result<Result<Puzzle, InvalidPuzzle>> {
    let mut draft = Draft::default();
    let mut buffer = Vec::new();
    let mut line = 0;
    loop {
        line += 1;
        buffer.clear();
        if input.take(LINE_PREFIX).read_until(b'\n', &mut buffer)? == 0 {
            return Ok(draft.finish(line));
        }
        let text = buffer.strip_suffix(b"\n").unwrap_or(&buffer);
        let text = text.strip_suffix(b"\r").unwrap_or(text);
        let accepted = if line == 1 {
            draft.top_border(text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text))
        } else if line > MAX_LINES {
            Err(Problem::TooManyLines)
        } else if draft.closed {
            draft.word(text)
        } else if text.starts_with(b"+") {
            draft.bottom_border(text)
        } else {
            draft.row(text)
        };
        if let Err(problem) = accepted {
            return Ok(Err(InvalidPuzzle::Line { line, problem }));
        }
    }
}

/// The lines accepted so far.
#[derive(Default)]
struct Draft {
    border: Vec<u8>,
    width: usize,
    cells: Vec<u8>,
    closed: bool,
    words: Vec<Vec<u8>>,
}

impl Draft {
    fn top_border(&mut self, text: &[u8]) -> Result<(), Problem> {
        let rest = text.strip_prefix(b"+").ok_or(Problem::TopBorder)?;
        self.border = text.to_vec();
        self.width = rest.iter().take_while(|&&byte| byte == b'-').count();
        match (self.width, &rest[self.width..]) {
            (0, b"+") => Err(Problem::NoColumns),
            (1..=MAX_SIDE, b"+") => Ok(()),
            (0..=MAX_SIDE, _) => Err(Problem::TopBorder),
            _ => Err(Problem::TooWide),
        }
    }

    fn row(&mut self, text: &[u8]) -> Result<(), Problem> {
        let rest = text.strip_prefix(b"|").ok_or(Problem::RowStart)?;
        let Some(cells) = rest.strip_suffix(b"|") else {
            let is_long = rest.len() > self.width + 1;
            return Err(if is_long {
                Problem::LongRow
            } else {
                Problem::RowEnd
            });
        };
        if let Some(at) = cells.iter().position(|&byte| byte != OPEN && byte != STAR) {
            return Err(Problem::Cell {
                column: at + 2,
                byte: cells[at],
            });
        }
        if cells.len() != self.width {
            return Err(Problem::RowWidth {
                found: cells.len(),
                expected: self.width,
            });
        }
        if self.cells.len() == MAX_SIDE * self.width {
            return Err(Problem::TooTall);
        }
        self.cells.extend(cells);
        Ok(())
    }

    fn bottom_border(&mut self, text: &[u8]) -> Result<(), Problem> {
        if text != self.border {
            return Err(Problem::BottomBorder);
        }
        if self.cells.is_empty() {
            return Err(Problem::NoRows);
        }
        self.closed = true;
        Ok(())
    }

    fn word(&mut self, text: &[u8]) -> Result<(), Problem> {
        if text.is_empty() {
            return Ok(());
        }
        if let Some(at) = text.iter().position(|byte| !byte.is_ascii_lowercase()) {
            return Err(Problem::Letter {
                column: at + 1,
                byte: text[at],
            });
        }
        if text.len() > MAX_SIDE {
            return Err(Problem::LongWord);
        }
        if self.words.len() == MAX_WORDS {
            return Err(Problem::TooManyWords);
        }
        self.words.push(text.to_vec());
        Ok(())
    }

    /// Ends the input just before `line`.
    fn finish(self, line: usize) -> Result<Puzzle, InvalidPuzzle> {
        if !self.closed {
            let problem = if line == 1 {
                Problem::TopBorder
            } else {
                Problem::Unfinished
            };
            return Err(InvalidPuzzle::Line { line, problem });
        }
        let grid = Grid {
            width: self.width,
            cells: self.cells,
        };
        let runs = grid.runs();
        for length in 1..=MAX_SIDE {
            let runs = runs.iter().filter(|run| run.len() == length).count();
            let words = self
                .words
                .iter()
                .filter(|word| word.len() == length)
                .count();
            if runs != words {
                return Err(InvalidPuzzle::Mismatch {
                    length,
                    runs,
                    words,
                });
            }
        }
        let mut copies = BTreeMap::new();
        for word in self.words {
            *copies.entry(word).or_insert(0) += 1;
        }
        Ok(Puzzle {
            grid,
            runs,
            words: copies.into_iter().collect(),
        })
    }
}
