//! Makes a puzzle simpler. Cutting the grid alone would only break the match of words to runs, so the
//! words are first written into their runs, and read back out after the cut.

use std::ops::Range;

use super::draft::{Draft, Line};
use super::grid::{Grid, Position, Run};
use super::search::{count_if_easy, nearest_filling};
use crate::hunt::generator::Input;

/// Simpler inputs that break the same clause as this one, or are valid and easy as it is.
pub fn simpler(input: &Input) -> impl Iterator<Item = Input> + use<> {
    let draft = Draft::read(&input.stdin);
    let broken = draft.broken_clause();
    let written = Written::new(draft);
    let original = input.clone();
    let mut seen = std::collections::HashSet::new();
    written.edits().into_iter().filter_map(move |edit| {
        let draft = written.edited(edit);
        let candidate = draft.to_input();
        let is_fair = || {
            let grid = draft.grid();
            // No stated clause says what becomes of a grid of stars.
            grid.open.concat().contains(&true)
                && (broken.is_some() || count_if_easy(&grid, &draft.words).is_some())
        };
        (complexity(&candidate) < complexity(&original)
            && seen.insert(candidate.clone())
            && draft.broken_clause() == broken
            && is_fair())
        .then_some(candidate)
    })
}

/// Falls with every step, so shrinking ends.
pub fn complexity(input: &Input) -> (usize, usize, &[u8]) {
    let open_cells = input.stdin.iter().filter(|&&byte| byte == b' ').count();
    (input.stdin.len(), open_cells, &input.stdin)
}

enum Edit {
    DropRows(Range<usize>),
    DropColumns(Range<usize>),
    /// Puts stars in a block of rows and columns.
    Close(Range<usize>, Range<usize>),
    /// Keeps this many bytes of a word that has no run. With none, the word goes.
    CutLooseWord(usize, usize),
    /// Keeps this many cells beyond the grid's width in a line of the frame.
    CutLongLine(usize, usize),
    Rename {
        from: u8,
        to: u8,
    },
    WriteA(Position),
    SortWords,
}

/// A letter, and the place of its word in the list.
#[derive(Clone, Copy)]
struct Ink {
    word: usize,
    letter: u8,
}

/// A draft with its words written in.
#[derive(Clone)]
struct Written {
    draft: Draft,
    grid: Grid,
    /// Each cell's letter across and its letter down, which differ where the words do not fit.
    ink: Vec<Vec<[Option<Ink>; 2]>>,
    /// The places of the words that no run is left for.
    loose: Vec<usize>,
}

impl Written {
    fn new(draft: Draft) -> Self {
        let grid = draft.grid();
        let runs = grid.runs();
        let is_searchable = draft.broken_word_clause().is_none();
        let filling = is_searchable
            .then(|| nearest_filling(&runs, &draft.words))
            .flatten();
        let mut ink = vec![vec![[None; 2]; grid.width()]; grid.height()];
        let mut loose: Vec<usize> = (0..draft.words.len()).collect();
        for (index, run) in runs.iter().enumerate() {
            let belongs = |&word: &usize| match &filling {
                Some(filling) => word == filling[index],
                None => draft.words[word].len() == run.cells.len(),
            };
            if let Some(at) = loose.iter().position(belongs) {
                let word = loose.remove(at);
                for (&(row, column), &letter) in run.cells.iter().zip(&draft.words[word]) {
                    ink[row][column][run.direction as usize] = Some(Ink { word, letter });
                }
            }
        }
        Self {
            draft,
            grid,
            ink,
            loose,
        }
    }

    /// Every edit worth trying, the boldest first.
    fn edits(&self) -> Vec<Edit> {
        let (height, width) = (self.grid.height(), self.grid.width());
        let cells = || {
            let all = (0..height).flat_map(|row| (0..width).map(move |column| (row, column)));
            all.filter(|&(row, column)| self.grid.open[row][column])
        };
        let mut edits = Vec::new();
        edits.extend(parts(height).map(Edit::DropRows));
        edits.extend(parts(width).map(Edit::DropColumns));
        for &word in &self.loose {
            let lengths = shorter(self.draft.words[word].len());
            edits.extend(lengths.map(|length| Edit::CutLooseWord(word, length)));
        }
        for (index, line) in self.draft.frame.iter().enumerate() {
            let excess = shorter(line.len().saturating_sub(width + 2));
            edits.extend(excess.map(|excess| Edit::CutLongLine(index, excess)));
        }
        edits.extend(parts(height).map(|rows| Edit::Close(rows, 0..width)));
        edits.extend(parts(width).map(|columns| Edit::Close(0..height, columns)));
        edits.extend(cells().map(|(row, column)| Edit::Close(row..row + 1, column..column + 1)));

        // Renaming to an unused letter keeps the answer, where merging into `a` may not.
        let text = self.draft.words.concat();
        let unused = (b'a'..=b'z').find(|letter| !text.contains(letter));
        for from in (b'b'..=b'z').rev().filter(|letter| text.contains(letter)) {
            let targets = [b'a'].into_iter().chain(unused);
            edits.extend(targets.map(|to| Edit::Rename { from, to }));
        }
        edits.extend(cells().map(Edit::WriteA));
        edits.push(Edit::SortWords);
        edits
    }

    fn edited(&self, edit: Edit) -> Draft {
        let mut next = self.clone();
        let first_row = self.draft.row_lines().start;
        let frame = &mut next.draft.frame;
        match edit {
            Edit::DropRows(rows) => {
                frame.drain(first_row + rows.start..first_row + rows.end);
                next.grid.open.drain(rows.clone());
                next.ink.drain(rows);
            }
            Edit::DropColumns(columns) => {
                frame.iter_mut().for_each(|line| narrow(line, &columns));
                for (open, ink) in next.grid.open.iter_mut().zip(&mut next.ink) {
                    open.drain(columns.clone());
                    ink.drain(columns.clone());
                }
            }
            Edit::Close(rows, columns) => {
                for row in rows {
                    for column in columns.clone() {
                        if let Some(cell @ b' ') = frame[first_row + row].get_mut(1 + column) {
                            *cell = b'*';
                            next.grid.open[row][column] = false;
                        }
                    }
                }
            }
            Edit::CutLooseWord(word, length) => next.draft.words[word].truncate(length),
            Edit::CutLongLine(line, excess) => {
                let end = frame[line].len() - 1;
                frame[line].drain(1 + self.grid.width() + excess..end);
            }
            Edit::WriteA((row, column)) => {
                for ink in next.ink[row][column].iter_mut().flatten() {
                    ink.letter = b'a';
                }
            }
            Edit::Rename { from, to } => {
                let letters = next.draft.words.iter_mut().flatten();
                letters.filter(|l| **l == from).for_each(|l| *l = to);
                return next.draft;
            }
            Edit::SortWords => {
                next.draft.words.sort();
                return next.draft;
            }
        }
        next.read_back()
    }

    /// Lists the words as the runs now spell them, in their old order.
    fn read_back(self) -> Draft {
        let runs = self.grid.runs();
        let loose = (self.loose.iter()).map(|&word| (word, self.draft.words[word].clone()));
        let mut words: Vec<(usize, Line)> = (runs.iter().filter_map(|run| self.spelling(run)))
            .chain(loose.filter(|(_, word)| !word.is_empty()))
            .collect();
        words.sort_by_key(|&(place, _)| place);
        Draft {
            frame: self.draft.frame,
            words: words.into_iter().map(|(_, word)| word).collect(),
        }
    }

    /// A run's word and its place in the list, unless the run had no word.
    fn spelling(&self, run: &Run) -> Option<(usize, Line)> {
        let inks: Vec<Ink> = (run.cells.iter())
            .map(|&(row, column)| self.ink[row][column][run.direction as usize])
            .collect::<Option<_>>()?;
        Some((inks[0].word, inks.iter().map(|ink| ink.letter).collect()))
    }
}

/// Takes columns out of a line of the frame. A line that is too short loses them further left, so
/// that its last byte stays, and a wrong byte among a border's dashes moves to a column that stays.
fn narrow(line: &mut Line, columns: &Range<usize>) {
    let end = (1 + columns.end).min(line.len() - 1);
    let start = end.saturating_sub(columns.len());
    let stray = line.drain(start..end).find(|&byte| byte != b'-');
    if let (Some(stray), [b'+', dashes @ .., b'+']) = (stray, &mut line[..])
        && let Some(dash) = dashes.first_mut()
    {
        *dash = stray;
    }
}

/// The halves of `0..length`, its quarters, and so on down to single items. Never the whole.
fn parts(length: usize) -> impl Iterator<Item = Range<usize>> {
    halvings(length / 2).flat_map(move |size| {
        let starts = (0..length).step_by(size);
        starts.map(move |start| start..length.min(start + size))
    })
}

/// Lengths below `length`: none, a half, three quarters, and so on up to one less.
fn shorter(length: usize) -> impl Iterator<Item = usize> {
    halvings(length).map(move |cut| length - cut)
}

fn halvings(start: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(start), |size| Some(size / 2)).take_while(|&size| size > 0)
}
