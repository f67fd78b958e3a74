//! Says why a talk could not be carried through, and looks for rules that carry it.

use std::rc::Rc;

use toml_edit::DocumentMut;

use super::draft::{Draft, DraftRule};
use super::judge::{Judge, Trouble};
use super::runner::Runner;
use super::search::Attempt;
use crate::run::{GradeError, describe};
use crate::sandbox::Status;

/// The most runs that the search for rules may take, in all and for one reply.
const RUNS_TO_FIND_RULES: usize = 160;
const RUNS_FOR_A_REPLY: usize = 3;

const ANY_PROGRAM: [&str; 7] = ["{name}", "{file}", "{yes}", "{no}", "1", "2", ""];
const BUILDER: [&str; 11] = [
    "{rows} x {cols}",
    "{rows} {cols}",
    "{rows}",
    "{cols}",
    "{row}{col} {dir} {word}",
    "{word}",
    "{row}{col}",
    "{dir}",
    "{row}",
    "{col}",
    "{dictionary}",
];
const GAME: [&str; 8] = [
    "{players}",
    "{player_name}",
    "{row}{col}",
    "{letter}",
    "{letter} {row}{col}",
    "{row}{col} {letter}",
    "{row}",
    "{col}",
];

/// What went wrong in a run, in a few sentences.
pub fn explain(attempt: &Attempt, runner: &Runner) -> String {
    let (log, status) = (&attempt.run.log, attempt.run.observation.status);
    let mut sentences: Vec<String> = attempt.trouble().map(what_is_unclear).into_iter().collect();
    if let Some(line) = log.complaints().chain(&log.last_complaint).next() {
        sentences.push(format!("The program's first complaint was \"{line}\"."));
    }
    let when = match log.steps_left {
        0 => "",
        _ => " before it had asked for every word or move",
    };
    match status {
        _ if log.halt.is_some() => {}
        Status::Exited(code) => {
            sentences.push(format!("The program exited with status {code}{when}."))
        }
        _ => sentences.push(format!(
            "The program {}{when}.",
            describe(status, &runner.limits)
        )),
    }
    sentences.join(" ")
}

fn what_is_unclear(trouble: &Trouble) -> String {
    match trouble {
        Trouble::Unknown(prompt) if prompt.is_empty() => {
            "The program waited for input without a prompt.".into()
        }
        Trouble::Unknown(prompt) => format!("No rule answers the prompt \"{prompt}\"."),
        Trouble::Refused(prompt) => {
            format!("No reply to the prompt \"{prompt}\" got the program any further.")
        }
        Trouble::BrokeMidway => "No reply was refused, but the run broke off midway.".into(),
        Trouble::NotSaved => "The words were typed, but no board file appeared. The program may \
                              have its own command for saving, which the key `finish` gives."
            .into(),
        Trouble::NoResult => "The game was played, but nothing read its scores or its winner, as \
                              the keys `scores` and `winner` would."
            .into(),
        Trouble::Direction => "Every word was saved in one direction. The program may have its \
                               own words for H and V."
            .into(),
        Trouble::WrongBoard(difference) => difference.clone(),
        Trouble::Starter => {
            "The game named another winner than expected, and no scores were read. \
                             If the first player did not begin, the key `turn` must read who did."
                .into()
        }
        Trouble::OneSide => {
            "The program asked twice for the size, and one rule answered both.".into()
        }
        Trouble::Players => "The program was never seen to ask how many will play.".into(),
        Trouble::Pass => "A player had no tile left, and the program may have waited to be told \
                          so, as the key `pass` would."
            .into(),
        Trouble::Groundwork(word) => {
            format!("The program did not take `{word}`, a legal word that this case builds on.")
        }
        Trouble::Unseen(square) => format!(
            "The program did not show whether it refused `{square}`. The key `turn` reads whose \
             turn it is."
        ),
    }
}

pub const WHERE_RULES_GO: &str = "in a file for --dialogue, or in dialogue.toml in the submission";
const TEACH: &str = "Run `gridmark teach` with this suite and submission, to answer the program \
                     yourself or to confirm that the fault is its own (see docs/dialogues.md).";

/// What to do about a plain run that was not carried through. A rule is offered only if it works.
pub fn remedy(judge: &Judge, attempt: &Rc<Attempt>) -> Result<String, GradeError> {
    // A rule is for a prompt, and none is suspect if each was known and most words were saved.
    let log = &attempt.run.log;
    if 2 * attempt.judgement.words_in_place > judge.script.legal_steps().count()
        && log.doubt().is_none()
        && log.complaints().next().is_none()
        && matches!(attempt.trouble(), Some(Trouble::WrongBoard(_)))
    {
        return Ok(TEACH.into());
    }
    Ok(match find_rules(judge, attempt.clone())? {
        Some(draft) => format!(
            "gridmark tried these rules, and they carry the plain run through. Check them against \
             the talk, and put them {WHERE_RULES_GO}:\n\n{}",
            draft.added_to(DocumentMut::new())
        ),
        None => format!("None of the usual replies helped. {TEACH}"),
    })
}

/// Adds, one at a time, whichever rule gets the run furthest.
fn find_rules(judge: &Judge, mut attempt: Rc<Attempt>) -> Result<Option<Draft>, GradeError> {
    let (mut draft, mut runs_spent) = (Draft::default(), 0);
    loop {
        let mut further: Option<(Draft, Rc<Attempt>)> = None;
        for longer in one_more_rule(judge, &draft, &attempt) {
            if runs_spent >= RUNS_TO_FIND_RULES {
                return Ok(None);
            }
            // A suite's own dialogue may lack a placeholder that the reply uses.
            let Ok(dialogue) = longer.over(judge.runner.dialogue) else {
                continue;
            };
            let runner = Runner {
                dialogue: &dialogue,
                ..judge.runner
            };
            let start = attempt.run.picks.clone();
            let searched = Judge { runner, ..*judge }.search(start, RUNS_FOR_A_REPLY)?;
            runs_spent += searched.runs_spent;
            if searched.passes() {
                return Ok(Some(longer));
            }
            let to_beat = further.as_ref().map_or(&attempt, |(_, attempt)| attempt);
            if searched.clearest.reach() > to_beat.reach() {
                further = Some((longer, searched.clearest));
            }
        }
        match further {
            Some(found) => (draft, attempt) = found,
            None => return Ok(None),
        }
    }
}

fn one_more_rule(judge: &Judge, draft: &Draft, attempt: &Attempt) -> Vec<Draft> {
    let dialogue = judge.runner.dialogue;
    let with_keys = attempt.result_lines(dialogue).into_iter().map(|(_, key)| {
        let mut longer = draft.clone();
        longer.keys.push(key);
        longer
    });
    let wait = attempt
        .wait_at_fault()
        .map(|wait| &attempt.run.log.waits[wait]);
    let replies: &[&str] = if judge.script.builds() {
        &BUILDER
    } else {
        &GAME
    };
    let with_rules = replies.iter().chain(&ANY_PROGRAM).filter_map(|reply| {
        let mut longer = draft.clone();
        let rule = DraftRule::new(dialogue, wait?, "", (*reply).into());
        longer.rules.push(DraftRule {
            once: false,
            ..rule
        });
        Some(longer)
    });
    with_keys.chain(with_rules).collect()
}
