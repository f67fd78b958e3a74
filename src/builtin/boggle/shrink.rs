//! Makes an input simpler: fewer words, fewer flags, a smaller board, shorter words, no capitals.

use std::iter;
use std::ops::Range;

use super::game::{Game, has_capitals};
use crate::hunt::generator::Input;

/// One way to simplify a game.
enum Cut {
    Lines(Range<usize>),
    Complement,
    NoReuse,
    Rows(Range<usize>),
    Columns(Range<usize>),
    Letters {
        line: usize,
        span: Range<usize>,
    },
    BoardCapitals,
    LineCapitals(usize),
    /// Puts a letter in place of a blank.
    Blank {
        square: usize,
        letter: u8,
    },
}

pub fn simpler(input: &Input) -> Box<dyn Iterator<Item = Input>> {
    let Some(game) = Game::from_input(input) else {
        return Box::new(simpler_error(input).into_iter());
    };
    Box::new(cuts(&game).into_iter().filter_map(move |cut| {
        let mut smaller = game.clone();
        cut.apply(&mut smaller);
        // A cut can bring squares or letters together, and so multiply the paths.
        smaller.keep_easy_words().then(|| smaller.into_input())
    }))
}

/// Invalid arguments stay invalid, for the same reason, without the words and the true flags.
fn simpler_error(input: &Input) -> Vec<Input> {
    let lines: Vec<_> = input.stdin.split_inclusive(|&byte| byte == b'\n').collect();
    let fewer_lines = spans(lines.len()).map(|span| Input {
        stdin: [&lines[..span.start], &lines[span.end..]].concat().concat(),
        ..input.clone()
    });
    let flags = (0..input.args.len()).filter(|&at| matches!(&*input.args[at], "-c" | "-t"));
    let fewer_flags = flags.map(|at| {
        let mut smaller = input.clone();
        smaller.args.remove(at);
        smaller
    });
    fewer_lines.chain(fewer_flags).collect()
}

/// Every cut that changes `game`, boldest first.
fn cuts(game: &Game) -> Vec<Cut> {
    let proper_spans = |length: usize| spans(length).skip(1);

    let mut cuts: Vec<_> = spans(game.lines.len()).map(Cut::Lines).collect();
    cuts.extend(game.complement.then_some(Cut::Complement));
    cuts.extend(game.no_reuse.then_some(Cut::NoReuse));
    cuts.extend(proper_spans(game.rows()).map(Cut::Rows));
    cuts.extend(proper_spans(game.columns).map(Cut::Columns));
    cuts.extend(has_capitals(&game.squares).then_some(Cut::BoardCapitals));
    for (line, text) in game.lines.iter().enumerate() {
        cuts.extend(proper_spans(text.len()).map(|span| Cut::Letters { line, span }));
        cuts.extend(has_capitals(text).then_some(Cut::LineCapitals(line)));
    }

    let mut letters = game.lines.concat().to_ascii_lowercase();
    letters.retain(u8::is_ascii_lowercase);
    letters.sort_unstable();
    letters.dedup();
    for square in (0..game.squares.len()).filter(|&square| game.squares[square] == b'_') {
        cuts.extend(letters.iter().map(|&letter| Cut::Blank { square, letter }));
    }
    cuts
}

/// Parts of `0..length` to remove: the whole, then its halves, its quarters and so on. Once the
/// parts are many, only those near the ends are tried, so that a long word has few cuts.
fn spans(length: usize) -> impl Iterator<Item = Range<usize>> {
    const NEAR: usize = 12;
    let sizes = iter::successors(Some(length), |&size| (size > 1).then(|| size.div_ceil(2)));
    sizes.filter(|&size| size > 0).flat_map(move |size| {
        let parts = length.div_ceil(size);
        (0..parts)
            .filter(move |&part| part < NEAR || parts - part <= NEAR)
            .map(move |part| part * size..length.min((part + 1) * size))
    })
}

impl Cut {
    fn apply(self, game: &mut Game) {
        match self {
            Self::Lines(span) => drop(game.lines.drain(span)),
            Self::Complement => game.complement = false,
            Self::NoReuse => game.no_reuse = false,
            Self::Rows(span) => {
                (game.squares).drain(span.start * game.columns..span.end * game.columns);
            }
            Self::Columns(span) => {
                game.squares = (game.squares.chunks(game.columns))
                    .flat_map(|row| [&row[..span.start], &row[span.end..]].concat())
                    .collect();
                game.columns -= span.len();
            }
            Self::Letters { line, span } => drop(game.lines[line].drain(span)),
            Self::BoardCapitals => game.squares.make_ascii_lowercase(),
            Self::LineCapitals(line) => game.lines[line].make_ascii_lowercase(),
            Self::Blank { square, letter } => game.squares[square] = letter,
        }
    }
}
