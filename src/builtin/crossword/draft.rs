//! A puzzle as lines of text, which may have a fault. Reading one back is lenient, so that an
//! invalid input can be shrunk with its fault kept.

use super::grid::Grid;
use crate::hunt::generator::Input;
use crate::programs::crossword::{MAX_SIDE, MAX_WORDS};

pub type Line = Vec<u8>;

/// A line with one of these belongs to the frame, so no generated word may contain one.
const FRAME_BYTES: &[u8] = b"+-|* ";

#[derive(Clone)]
pub struct Draft {
    /// The top border, the rows and the bottom border.
    pub frame: Vec<Line>,
    pub words: Vec<Line>,
}

impl Draft {
    pub fn new(grid: &Grid, words: Vec<Line>) -> Self {
        let mut frame = vec![border(grid.width())];
        frame.extend(grid.open.iter().map(|cells| {
            let cells = cells.iter().map(|&open| if open { b' ' } else { b'*' });
            [b'|'].into_iter().chain(cells).chain([b'|']).collect()
        }));
        frame.push(border(grid.width()));
        Self { frame, words }
    }

    pub fn read(text: &[u8]) -> Self {
        let (frame, words) = text
            .split(|&byte| byte == b'\n')
            .filter(|line| !line.is_empty())
            .map(<[u8]>::to_vec)
            .partition(|line| line.iter().any(|byte| FRAME_BYTES.contains(byte)));
        Self { frame, words }
    }

    pub fn to_input(&self) -> Input {
        let mut stdin = Vec::new();
        for line in self.frame.iter().chain(&self.words) {
            stdin.extend_from_slice(line);
            stdin.push(b'\n');
        }
        Input::new(Vec::new(), stdin)
    }

    /// The width that most of the frame's lines agree on.
    fn width(&self) -> usize {
        let lengths = || self.frame.iter().map(Vec::len);
        lengths()
            .max_by_key(|&length| lengths().filter(|&other| other == length).count())
            .map_or(0, |length| length.saturating_sub(2))
    }

    /// Where the rows are in the frame, as either border may be missing.
    pub fn row_lines(&self) -> std::ops::Range<usize> {
        let top = self.frame.first().is_some_and(|line| is_border_like(line));
        let start = usize::from(top);
        let rest = &self.frame[start..];
        let bottom = rest.last().is_some_and(|line| is_border_like(line));
        start..self.frame.len() - usize::from(bottom)
    }

    /// The grid that the frame was meant to show. A damaged cell is open or a star, whichever
    /// suits the words.
    pub fn grid(&self) -> Grid {
        let grid = self.grid_where(|cell| cell == Some(b' '));
        if self.lengths_match(&grid) {
            grid
        } else {
            self.grid_where(|cell| cell != Some(b'*'))
        }
    }

    fn grid_where(&self, is_open: fn(Option<u8>) -> bool) -> Grid {
        let width = self.width();
        let rows = self.frame[self.row_lines()].iter().map(|line| {
            let lost_left_bar = line.len() < width + 2 && !line.starts_with(b"|");
            let start = usize::from(!lost_left_bar);
            (start..start + width)
                .map(|at| is_open(line.get(at).copied()))
                .collect()
        });
        Grid {
            open: rows.collect(),
        }
    }

    /// The stated clause that makes this input invalid, if one does.
    pub fn broken_clause(&self) -> Option<&'static str> {
        let width = self.width();
        let rows = &self.frame[self.row_lines()];
        let is_barred =
            |row: &Line| row.len() == width + 2 && row.starts_with(b"|") && row.ends_with(b"|");
        let has_plain_cells = |row: &Line| row[1..=width].iter().all(|cell| b" *".contains(cell));
        if self.frame.first() != Some(&border(width)) {
            Some("border.top")
        } else if self.frame[1..].last() != Some(&border(width)) {
            Some("border.bottom")
        } else if !rows.iter().all(is_barred) {
            Some("border.sides")
        } else if !rows.iter().all(has_plain_cells) {
            Some("grid.cells")
        } else if width.max(rows.len()) > MAX_SIDE {
            Some("grid.size")
        } else {
            self.broken_word_clause()
        }
    }

    /// The stated clause that the list of words breaks, whatever the state of the frame.
    pub fn broken_word_clause(&self) -> Option<&'static str> {
        if !self.words.iter().flatten().all(u8::is_ascii_lowercase) {
            Some("words.letters")
        } else if self.words.len() > MAX_WORDS {
            Some("words.limit")
        } else if !self.lengths_match(&self.grid()) {
            Some("words.match")
        } else {
            None
        }
    }

    fn lengths_match(&self, grid: &Grid) -> bool {
        let mut runs: Vec<usize> = grid.runs().iter().map(|run| run.cells.len()).collect();
        let mut words: Vec<usize> = self.words.iter().map(Vec::len).collect();
        runs.sort_unstable();
        words.sort_unstable();
        runs == words
    }

    pub fn has_equal_words(&self) -> bool {
        (1..self.words.len()).any(|at| self.words[..at].contains(&self.words[at]))
    }
}

fn border(width: usize) -> Line {
    [&b"+"[..], &b"-".repeat(width), b"+"].concat()
}

/// Whether a line, which may have a wrong byte, is closer to a border than to a row.
fn is_border_like(line: &[u8]) -> bool {
    let count = |bytes: &[u8]| line.iter().filter(|byte| bytes.contains(byte)).count();
    count(b"+-") > count(b"|* ")
}
