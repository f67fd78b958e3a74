//! Judges a game by when it ended, and by its scores or its winner.

use super::{Finding, differs, halted, wrong};
use crate::dialogue::advice::Trouble;
use crate::dialogue::board::Step;
use crate::dialogue::habits::Habits;
use crate::dialogue::reply::Value;
use crate::dialogue::results::{Output, Results, sorted};
use crate::dialogue::script::Expect;
use crate::dialogue::talk::{Halt, Talk};

pub fn output(talk: &Talk) -> Output {
    let (printed, end) = (&talk.transcript, talk.transcript.len());
    Output {
        opening: printed.printed(talk.after_setup..talk.after_first_step),
        game: printed.printed(talk.after_first_step..end),
        ending: printed.printed(talk.after_last_step..end),
    }
}

fn was_told_the_players(talk: &Talk) -> bool {
    let values = [Value::Players, Value::MorePlayers];
    values.iter().any(|v| talk.values.times_typed(v) > 0)
}

pub fn refused(talk: &Talk) -> Finding {
    match talk.halt {
        // A game need not ask how many will play on a board that is only large enough for two.
        Some(Halt::WantsMore)
            if !was_told_the_players(talk) && talk.script.players() != Some(2) =>
        {
            Finding::Right
        }
        Some(Halt::WantsMore) => Finding::Proven(differs(
            "The game began, and must not.",
            "a refusal",
            "a request for a move",
        )),
        _ => Finding::Right,
    }
}

pub fn examine(talk: &Talk, want: &[u32], results: &Results, habits: &Habits) -> Finding {
    let (script, steps) = (talk.script, &talk.steps);
    let winner = results.names_the_winner(want);
    let trusted = results.scores.iter();
    let trusted = trusted
        .filter(|s| s.fresh)
        .find(|s| Some(s.pattern) == habits.score_pattern);
    let scores_agree = match trusted {
        Some(scores) => scores.sorted == sorted(want),
        None => results.scores.iter().any(|s| s.sorted == sorted(want)),
    };
    let total: u32 = want.iter().sum();
    let adds_up =
        |scores: &[u32]| scores.iter().map(|&s| u64::from(s)).sum::<u64>() == u64::from(total);
    let mut fresh = results.scores.iter().filter(|scores| scores.fresh);
    let plausible = trusted.or(fresh.clone().find(|scores| adds_up(&scores.sorted)));

    let illegal = script.steps.iter().find(|s| matches!(s, Step::Illegal(_)));
    let because = match illegal.and_then(Step::placing) {
        Some(square) => {
            format!(" The move `{square}` had to be refused, at no cost to the player.")
        }
        None => String::new(),
    };
    let listed = |scores: &[u32]| {
        let scores: Vec<String> = sorted(scores).iter().map(u32::to_string).collect();
        format!("scores of {}", scores.join(", "))
    };
    let differs = |message: &str, want: String, got: String| {
        differs(halted(talk, message) + &because, want, got)
    };

    let is_waiting = matches!(talk.halt, Some(Halt::Repeated(_) | Halt::Unanswerable(_)));
    let goes_on = talk.halt == Some(Halt::WantsMore);
    let is_over = !goes_on && steps.opened() > 0 && (steps.left() == 0 || !is_waiting);
    if is_over && scores_agree && (steps.left() == 0 || trusted.is_some() || script.plain) {
        if winner != Some(false) || matches!(script.expect, Expect::Scores(_)) {
            return Finding::Right;
        }
    } else if is_over && steps.left() == 0 && winner == Some(true) && trusted.is_none() {
        return Finding::Right;
    }

    let passes_midway = script.steps.iter().rev().skip(1).any(|s| *s == Step::Pass);
    if want.len() > 2 && !was_told_the_players(talk) {
        Finding::Unclear(Trouble::Players)
    } else if (goes_on || is_waiting) && passes_midway && steps.opened() > 0 {
        Finding::Unclear(Trouble::Pass)
    } else if let Some(Halt::Unanswerable(prompt)) = &talk.halt {
        Finding::Unclear(Trouble::Refused(prompt.clone()))
    } else if steps.opened() == 0 {
        let (want, got) = ("a request for a move".into(), "none".into());
        wrong(differs("The game did not begin.", want, got))
    } else if goes_on || (is_waiting && (winner.is_none() || steps.left() > 0)) {
        let message = "The game did not end with the move that covers the last letter.";
        wrong(differs(message, listed(want), "another prompt".into()))
    } else if steps.left() > 0 {
        let moves = |count| format!("an end after {count} moves were typed");
        let message = "The game ended with letters still uncovered.";
        let (all, typed) = (steps.opened() + steps.left(), steps.opened());
        Finding::Wrong {
            carried: typed > 2 && (winner.is_some() || fresh.next().is_some()),
            outcome: differs(message, moves(all), moves(typed)),
        }
    } else if let Some(scores) = plausible.filter(|_| !scores_agree) {
        Finding::Wrong {
            carried: true,
            outcome: differs(
                "The scores are wrong.",
                listed(want),
                listed(&scores.sorted),
            ),
        }
    } else if winner == Some(false) {
        let got = match results.winners.first() {
            Some(number) if !results.tie => format!("a win for player {number}"),
            _ => "a tie".into(),
        };
        wrong(differs(
            "The wrong result was announced.",
            announcement(want),
            got,
        ))
    } else {
        Finding::Unclear(Trouble::NoResult)
    }
}

fn announcement(want: &[u32]) -> String {
    let best = want.iter().max();
    let winners: Vec<usize> = (0..want.len()).filter(|&i| want.get(i) == best).collect();
    match winners[..] {
        [only] => format!("a win for player {}, counting from who began", only + 1),
        _ => "a tie".into(),
    }
}
