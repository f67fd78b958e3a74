//! A valid Boggle input in parts, and the rules that keep it fair to every correct program.

use crate::hunt::generator::Input;
use crate::programs::boggle::{Board, Query};

/// The longest word that a scored case may hold.
pub const MAX_WORD: usize = 2000;
/// The most paths, finished or not, that an input may ask a path-by-path search to walk.
const MAX_EFFORT: u64 = 300_000;

#[derive(Clone, Debug, Default)]
pub struct Game {
    pub complement: bool,
    pub no_reuse: bool,
    pub columns: usize,
    pub squares: Vec<u8>,
    pub lines: Vec<Vec<u8>>,
}

impl Game {
    /// `None` if the arguments are invalid.
    pub fn from_input(input: &Input) -> Option<Self> {
        let query = Query::parse(&input.args).ok()?;
        Some(Self {
            complement: query.complement,
            no_reuse: !query.reuse,
            columns: query.board.columns(),
            squares: input.args.last()?.clone().into_bytes(),
            lines: (input.stdin.split(|&byte| byte == b'\n'))
                .filter(|line| !line.is_empty())
                .map(<[u8]>::to_vec)
                .collect(),
        })
    }

    /// Leaves out whatever a decided clause would have to settle: empty lines, and under `-c`
    /// the order, the case and the repeats of the words.
    pub fn into_input(mut self) -> Input {
        self.lines.retain(|line| !line.is_empty());
        if self.complement {
            (self.lines.iter_mut()).for_each(|line| line.make_ascii_lowercase());
            self.lines.sort();
            self.lines.dedup();
        }
        let mut stdin = Vec::new();
        for line in &self.lines {
            stdin.extend_from_slice(line);
            stdin.push(b'\n');
        }
        Input::new(self.args(), stdin)
    }

    pub fn rows(&self) -> usize {
        self.squares.len() / self.columns
    }

    pub fn args(&self) -> Vec<String> {
        let flags = [(self.complement, "-c"), (self.no_reuse, "-t")];
        let flags = flags.into_iter().filter(|&(given, _)| given);
        (flags.map(|(_, flag)| flag.to_owned()))
            .chain([
                self.rows().to_string(),
                self.columns.to_string(),
                String::from_utf8_lossy(&self.squares).into_owned(),
            ])
            .collect()
    }

    /// Drops the words that would take a plain solution too long, and says whether all stayed.
    pub fn keep_easy_words(&mut self) -> bool {
        let query = Query::parse(&self.args()).expect("a game's arguments are valid");
        let before = self.lines.len();
        let mut left = MAX_EFFORT;
        self.lines.retain(|line| {
            let after = left.checked_sub(effort(&query.board, line));
            left = after.unwrap_or(left);
            after.is_some()
        });
        self.lines.len() == before
    }
}

pub fn has_capitals(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_uppercase)
}

/// How many paths spell some prefix of `word`. It allows reuse, so it bounds `-t` as well.
fn effort(board: &Board, word: &[u8]) -> u64 {
    let mut steps: Vec<(usize, u64)> = (0..board.tiles().len()).map(|at| (at, 1)).collect();
    let mut total = 0;
    for &letter in word {
        steps.retain(|&(square, _)| board.tiles()[square].matches(letter));
        total += steps.iter().map(|&(_, ways)| ways).sum::<u64>();
        if total > MAX_EFFORT {
            break;
        }
        steps.sort_unstable();
        let mut next = Vec::new();
        for same_square in steps.chunk_by(|a, b| a.0 == b.0) {
            let ways: u64 = same_square.iter().map(|&(_, ways)| ways).sum();
            let around = board.neighbours(same_square[0].0);
            next.extend(around.map(|square| (square, ways)));
        }
        steps = next;
    }
    total
}
