//! Compares what came of a run with what its script expects.
//!
//! A difference is held against a program only where the talk went as understood. Anything that
//! could be our misreading is `Stuck`.

use super::Outcome;
use super::advice::{self, Trouble};
use super::board::{Board, Field, Placing, Step};
use super::habits::Habits;
use super::reply::Value;
use super::results::{Output, Results, sorted};
use super::rules::NAME;
use super::script::{Expect, Task};
use super::talk::{Halt, Talk};
use crate::sandbox::Status;

/// How well a run went, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Failed,
    /// The result is wrong, but it shows that the program understood us.
    Carried,
    Right,
}

pub struct Judgement {
    pub outcome: Outcome,
    pub standing: Standing,
    /// Whether a crash or a broken limit at the end of this run is to be overlooked.
    pub excused: bool,
    pub score_pattern: Option<usize>,
}

/// What a run left behind, before our doubts are weighed against it.
enum Finding {
    Right,
    /// A fault that no misreading could produce.
    Proven(Outcome),
    Wrong {
        outcome: Outcome,
        carried: bool,
    },
    Unclear(Trouble),
}

fn differs(message: impl Into<String>, want: impl ToString, got: impl ToString) -> Outcome {
    Outcome::Differs {
        message: message.into(),
        want: want.to_string(),
        got: got.to_string(),
    }
}

fn wrong(outcome: Outcome) -> Finding {
    let carried = false;
    Finding::Wrong { outcome, carried }
}

pub fn judge(talk: &Talk, status: Status, saved: &[(String, Board)], habits: &Habits) -> Judgement {
    let script = talk.script;
    let mut score_pattern = None;
    let finding = match (&script.task, &script.expect) {
        (_, Expect::Exit) => exit(talk),
        (&Task::Build { rows, cols }, _) => building(talk, rows, cols, saved),
        (_, Expect::Scores(want) | Expect::Winner(want)) => {
            let results = Results::read(talk.dialogue, &output(talk), want.len());
            let mut scores = results.scores.iter();
            score_pattern = scores.find(|s| s.sorted == sorted(want)).map(|s| s.pattern);
            game(talk, want, &results, habits)
        }
        _ => refused_game(talk),
    };

    let ended_input = talk.transcript.ended_input();
    let has_result = matches!(finding, Finding::Right) && script.expect != Expect::Refused;
    // Once the result is in, or we have cut the input off, a bad end is for the notes to find.
    let excused = talk.halt.is_some()
        || (script.expect != Expect::Exit
            && (has_result || (ended_input && matches!(status, Status::Exceeded(_)))));
    let broke = !excused && !matches!(status, Status::Exited(_));
    // Until a run has been carried through, a crash may be the answer to nonsense of ours.
    let provoked = script.plain && (ended_input || talk.complaints > 0);
    let stuck = |trouble| {
        let advice = advice::advise(talk, trouble);
        (Outcome::Stuck { advice }, Standing::Failed)
    };

    let (outcome, standing) = match (finding, talk.doubts.first()) {
        _ if talk.transcript.len() == 1 => (Outcome::Silent, Standing::Failed),
        (Finding::Right, _) if !broke => (Outcome::AsExpected, Standing::Right),
        (Finding::Proven(outcome), _) => (outcome, Standing::Failed),
        (_, Some(prompt)) => stuck(Trouble::Unknown(prompt.clone())),
        (_, None) if broke && !provoked => {
            let message = "The program did not survive this input.";
            (differs(message, "", ""), Standing::Failed)
        }
        (Finding::Unclear(trouble), None) => stuck(trouble),
        (Finding::Wrong { carried: true, .. }, None) if script.plain && !broke => {
            (Outcome::AsExpected, Standing::Carried)
        }
        (Finding::Wrong { outcome, .. }, None) if !script.plain => (outcome, Standing::Failed),
        (_, None) => stuck(trouble_in_plain_run(talk, saved)),
    };
    Judgement {
        outcome,
        standing,
        excused,
        score_pattern,
    }
}

fn trouble_in_plain_run(talk: &Talk, saved: &[(String, Board)]) -> Trouble {
    let all_taken = talk.steps.opened() > 0 && talk.steps.left() == 0 && talk.complaints == 0;
    match &talk.halt {
        _ if talk.script.builds() && all_taken && saved.is_empty() => Trouble::NotSaved,
        Some(Halt::Repeated(prompt) | Halt::Unanswerable(prompt)) if !talk.finished => {
            Trouble::Refused(prompt.clone())
        }
        None if !talk.script.builds() && all_taken => Trouble::NoResult,
        _ => Trouble::Refused(talk.last_step_question().into()),
    }
}

fn exit(talk: &Talk) -> Finding {
    match &talk.halt {
        Some(Halt::Repeated(_)) if talk.transcript.ended_input() => wrong(differs(
            "The program kept asking after its input had ended.",
            "an exit",
            "the same prompt again",
        )),
        _ => Finding::Right,
    }
}

fn building(talk: &Talk, rows: u32, cols: u32, saved: &[(String, Board)]) -> Finding {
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
    let times = |value| talk.values.times_typed(&value);
    if rows != cols && times(Value::Rows) + times(Value::Cols) > 1 {
        // On a square board, one rule could pass for the answer to both of two questions.
        if times(Value::Rows) == 0 || times(Value::Cols) == 0 {
            return Finding::Unclear(Trouble::OneSide);
        }
    }
    let message = match want.words.iter().find(|word| !got.words.contains(word)) {
        _ if (got.rows, got.cols) != (rows, cols) => "The saved board has the wrong size.".into(),
        Some(word) => format!("The saved board lacks `{word}`, which is legal."),
        None => "The saved board has a word that was not typed.".into(),
    };
    Finding::Wrong {
        carried: spelt(&got) == spelt(&want),
        outcome: boards_differ(message, &want, &got),
    }
}

/// Shows each board's size, and those of its words that the other lacks.
fn boards_differ(message: String, want: &Board, got: &Board) -> Outcome {
    let (mut want, mut got) = (want.clone(), got.clone());
    want.words.retain(|word| {
        let shared = got.words.iter().position(|other| other == word);
        shared.map(|shared| got.words.remove(shared)).is_none()
    });
    differs(message, want, got)
}

fn is_named(file: &str) -> bool {
    file.to_lowercase().contains(NAME)
}

/// A board's words, wherever they lie.
fn spelt(board: &Board) -> Vec<&str> {
    let mut words: Vec<&str> = board.words.iter().map(|w| w.get(Field::Word)).collect();
    words.sort_unstable();
    words
}

/// Adds why we gave up, if we did.
fn halted(talk: &Talk, message: &str) -> String {
    match &talk.halt {
        Some(Halt::Repeated(prompt)) => format!("{message} The program kept asking \"{prompt}\"."),
        _ => message.into(),
    }
}

fn output(talk: &Talk) -> Output {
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

fn refused_game(talk: &Talk) -> Finding {
    match talk.halt {
        Some(Halt::WantsMore) if !was_told_the_players(talk) => Finding::Unclear(Trouble::Players),
        Some(Halt::WantsMore) => Finding::Proven(differs(
            "The game began, and must not.",
            "a refusal",
            "a request for a move",
        )),
        _ => Finding::Right,
    }
}

fn game(talk: &Talk, want: &[u32], results: &Results, habits: &Habits) -> Finding {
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
