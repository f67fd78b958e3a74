//! Judges a builder by the board that it saved, as a size and its placed words.

use super::{Finding, differs, halted, wrong};
use crate::builtin::scrabble::advice::Trouble;
use crate::builtin::scrabble::board::{Board, Placing, Step};
use crate::builtin::scrabble::reply::Value;
use crate::builtin::scrabble::rules::NAME;
use crate::builtin::scrabble::script::Expect;
use crate::builtin::scrabble::talk::{Halt, Talk};
use crate::run::dialogue::PlayResult;

pub fn examine(talk: &Talk, rows: u32, cols: u32, saved: &[(String, Board)]) -> Finding {
    let script = talk.script;
    let words = script.legal_steps().filter_map(Step::placing).cloned();
    let words = words.collect();
    let want = Board { rows, cols, words }.sorted();
    let saved = saved.iter().map(|(name, board)| {
        let mut board = board.clone().sorted();
        (board.words).retain(|word| !script.steps.contains(&Step::Spare(word.clone())));
        (name, board)
    });
    let best = saved.max_by_key(|(name, got)| (*got == want, got.words.len(), is_named(name)));

    if script.expect == Expect::Refused {
        return match best {
            Some((_, got)) if got == want => {
                let message = "The program saved a board that it must refuse.";
                Finding::Proven(differs(message, "no board", got))
            }
            _ => Finding::Right,
        };
    }
    if let Some((name, got)) = &best {
        if *got == want && script.expect == Expect::SavedByName && !is_named(name) {
            let message = "The board was not saved under a name that the user chose.";
            return wrong(differs(message, format!("{NAME}.txt"), name));
        } else if *got == want {
            return Finding::Right;
        }
        let count = |words: &[Placing], word| words.iter().filter(|w| *w == word).count();
        for step in &script.steps {
            if let Step::Illegal(word) = step
                && count(&got.words, word) > count(&want.words, word)
            {
                let message = format!("The program accepted `{word}`, which it must refuse.");
                return Finding::Proven(boards_differ(message, &want, got));
            }
        }
    }
    if let Some(Halt::Unanswerable(prompt)) = &talk.halt {
        return Finding::Unclear(Trouble::Refused(prompt.clone()));
    }
    let Some((_, got)) = best else {
        return wrong(differs(
            halted(talk, "No board was saved."),
            &want,
            "no board",
        ));
    };
    let missing: Vec<&Placing> = want
        .words
        .iter()
        .filter(|w| !got.words.contains(w))
        .collect();
    let correction = script.steps.iter().skip_while(|s| s.is_legal()).nth(1);
    if let (Some(prompt), &[missing]) = (&talk.after_refusal, &missing[..])
        && correction.and_then(Step::placing) == Some(missing)
    {
        // We may have typed the correction in answer to some other question.
        return Finding::Unclear(Trouble::Refused(prompt.clone()));
    }
    let times = |value| talk.values.times_typed(&value);
    if rows != cols && times(Value::Rows) + times(Value::Cols) > 1 {
        // On a square board, one rule could pass for the answer to both of two questions.
        if times(Value::Rows) == 0 || times(Value::Cols) == 0 {
            return Finding::Unclear(Trouble::OneSide);
        }
    }
    let message = match missing.first() {
        _ if (got.rows, got.cols) != (rows, cols) => "The saved board has the wrong size.".into(),
        Some(word) => format!("The saved board lacks `{word}`, which is legal."),
        None => "The saved board has a word that was not typed.".into(),
    };
    Finding::Wrong {
        carried: is_swap_of(&got, &want),
        outcome: boards_differ(message, &want, &got),
    }
}

/// Shows each board's size, and those of its words that the other lacks.
fn boards_differ(message: String, want: &Board, got: &Board) -> PlayResult {
    let (mut want, mut got) = (want.clone(), got.clone());
    want.words.retain(|word| {
        let shared = got.words.iter().position(|other| other == word);
        shared.map(|shared| got.words.remove(shared)).is_none()
    });
    differs(message, want, got)
}

fn is_named(file: &str) -> bool {
    // A program that asks for the name after its input has ended for good gets an empty one.
    file.to_lowercase().contains(NAME) || file.starts_with('.')
}

/// Whether all the words were saved in place, or all with one and the same swap. Any other
/// difference may come of a reply that the program read in its own way.
fn is_swap_of(got: &Board, want: &Board) -> bool {
    let swaps = [(false, false), (true, false), (false, true), (true, true)];
    swaps.into_iter().any(|(square, dir)| {
        let mut words: Vec<Placing> = want.words.iter().map(|w| w.swapped(square, dir)).collect();
        words.sort();
        words == got.words
    })
}
