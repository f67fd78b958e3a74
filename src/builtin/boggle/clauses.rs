//! Names the stated clauses that an input exercises, so that a counterexample can cite its rule.

use std::collections::BTreeSet;

use super::game::{Game, has_capitals};
use crate::hunt::generator::Input;
use crate::programs::boggle::{Query, UsageError};

/// The most particular clause comes first. In a shrunk input, whatever is left matters.
pub fn exercised(input: &Input) -> Vec<&'static str> {
    let Some(game) = Game::from_input(input) else {
        let cause = match Query::parse(&input.args) {
            Err(UsageError::Flag(_)) => "error.flag",
            Err(UsageError::Size { .. }) => "error.size",
            Err(UsageError::Board(_)) => "error.mismatch",
            _ => "error.arguments",
        };
        return vec![cause, "error.message"];
    };
    let lines = &game.lines;
    let only_letters = lines.iter().flatten().all(u8::is_ascii_alphabetic);
    let distinct: BTreeSet<_> = lines.iter().map(|line| line.to_ascii_lowercase()).collect();
    [
        (!only_letters, "input.ignored"),
        (lines.iter().any(|line| line.len() > 25), "word.long"),
        (game.squares.len() > 25, "board.size"),
        (distinct.len() < lines.len(), "input.repeats"),
        (has_capitals(&input.stdin), "input.case"),
        (has_capitals(&game.squares), "board.case"),
        (game.complement && game.no_reuse, "flags.both"),
        (game.no_reuse, "reuse.off"),
        (game.complement, "complement.words"),
        (game.squares.contains(&b'_'), "board.blank"),
        (!game.complement && lines.len() > 1, "output.order"),
        (!game.complement, "output.count"),
        (true, "path.neighbours"),
    ]
    .into_iter()
    .filter_map(|(applies, clause)| applies.then_some(clause))
    .collect()
}
