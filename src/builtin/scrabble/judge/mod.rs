//! Compares what came of a run with what its script expects.
//!
//! A difference is held against a program only where the talk went as understood. Anything that
//! could be our misreading is `Stuck`.

mod builder;
mod game;

use std::sync::LazyLock;

use super::advice::{self, Trouble};
use super::board::{Board, Field};
use super::habits::Habits;
use super::reply::Value;
use super::results::{Results, sorted};
use super::script::{Expect, Task};
use super::talk::{Halt, Talk};
use crate::run::dialogue::PlayResult;
use crate::run::dialogue::pattern::Pattern;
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
    pub outcome: PlayResult,
    pub standing: Standing,
    /// Whether a crash or a broken limit at the end of this run is to be overlooked.
    pub excused: bool,
    pub score_pattern: Option<usize>,
}

/// What a run left behind, before our doubts are weighed against it.
enum Finding {
    Right,
    /// A fault that no misreading could produce.
    Proven(PlayResult),
    Wrong {
        outcome: PlayResult,
        carried: bool,
    },
    Unclear(Trouble),
}

fn differs(message: impl Into<String>, want: impl ToString, got: impl ToString) -> PlayResult {
    PlayResult::Differs {
        message: message.into(),
        want: want.to_string(),
        got: got.to_string(),
    }
}

fn wrong(outcome: PlayResult) -> Finding {
    let carried = false;
    Finding::Wrong { outcome, carried }
}

pub fn judge(talk: &Talk, status: Status, saved: &[(String, Board)], habits: &Habits) -> Judgement {
    let script = talk.script;
    let mut score_pattern = None;
    let finding = match (&script.task, &script.expect) {
        (_, Expect::Exit) => exit(talk),
        (&Task::Build { rows, cols }, _) => builder::examine(talk, rows, cols, saved),
        (_, Expect::Scores(want) | Expect::Winner(want)) => {
            let results = Results::read(talk.dialogue, &game::output(talk), want.len());
            let mut scores = results.scores.iter();
            score_pattern = scores.find(|s| s.sorted == sorted(want)).map(|s| s.pattern);
            game::examine(talk, want, &results, habits)
        }
        _ => game::refused(talk),
    };

    let ended_input = talk.transcript.ended_input();
    let has_result = matches!(finding, Finding::Right) && script.expect != Expect::Refused;
    // Once the result is in, or we have cut the input off, a bad end is for the notes to find.
    let excused = talk.halt.is_some()
        || (script.expect != Expect::Exit
            && (has_result || (ended_input && matches!(status, Status::Exceeded(_)))));
    let broke = !excused && !matches!(status, Status::Exited(_));
    // Until a run has been carried through, a crash may be the answer to nonsense of ours.
    let provoked =
        script.plain && (talk.complaints > 0 || (ended_input && !offers_end_of_input(talk)));
    let stuck = |trouble| {
        let advice = advice::advise(talk, trouble);
        (PlayResult::Stuck { advice }, Standing::Failed)
    };

    let (outcome, standing) = match (finding, talk.doubts.first()) {
        _ if talk.transcript.len() == 1 => (PlayResult::Silent, Standing::Failed),
        (Finding::Right, _) if !broke => (PlayResult::AsExpected, Standing::Right),
        (Finding::Proven(outcome), _) => (outcome, Standing::Failed),
        // A builder that has saved every word has understood us, whatever we had to guess.
        (Finding::Wrong { carried: true, .. }, doubt)
            if script.plain && !broke && (doubt.is_none() || script.builds()) =>
        {
            (PlayResult::AsExpected, Standing::Carried)
        }
        (_, Some(prompt)) => stuck(Trouble::Unknown(prompt.clone())),
        (_, None) if broke && !provoked => {
            let message = "The program did not survive this input.";
            (differs(message, "", ""), Standing::Failed)
        }
        (Finding::Unclear(trouble), None) => stuck(trouble),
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

fn offers_end_of_input(talk: &Talk) -> bool {
    static OFFER: LazyLock<Pattern> =
        LazyLock::new(|| Pattern::fixed(r"\b(ctrl|control)\W{0,3}[zd]\b|\beof\b|end of input"));
    OFFER.is_match(&talk.transcript.printed(0..talk.transcript.len()))
}

fn trouble_in_plain_run(talk: &Talk, saved: &[(String, Board)]) -> Trouble {
    let all_taken = talk.steps.opened() > 0 && talk.steps.left() == 0 && talk.complaints == 0;
    let took_words = all_taken && talk.values.times_typed(&Value::Step(Field::Word)) > 0;
    let lies_one_way = |(_, board): &(String, Board)| {
        let mut pairs = board.words.windows(2);
        board.words.len() > 1 && pairs.all(|w| w[0].get(Field::Dir) == w[1].get(Field::Dir))
    };
    match &talk.halt {
        _ if took_words && saved.is_empty() => Trouble::NotSaved,
        _ if took_words && saved.iter().any(lies_one_way) => Trouble::Direction,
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
        Some(Halt::Repeated(prompt) | Halt::Unanswerable(prompt)) => {
            Finding::Unclear(Trouble::Refused(prompt.clone()))
        }
        _ => Finding::Right,
    }
}

/// Adds why we gave up, if we did.
fn halted(talk: &Talk, message: &str) -> String {
    match &talk.halt {
        Some(Halt::Repeated(prompt)) => format!("{message} The program kept asking \"{prompt}\"."),
        _ => message.into(),
    }
}
