//! Plays one case: runs the program until a run goes right or the choices are spent.

use std::cmp::Reverse;
use std::io;

use super::habits::{Choices, Frontier, Habits, Picks};
use super::judge::{Standing, judge};
use super::rules::Dialogue;
use super::script::Script;
use super::stage::{Snapshot, Stage};
use super::talk::Talk;
use crate::run::dialogue::{Play, PlayResult};
use crate::sandbox::{Limit, Limits, Sandbox, SandboxError, Status};
use crate::submission::Program;

/// How many runs may go to learning a program's habits, and to a case once they are known.
const RUNS_TO_LEARN: usize = 120;
const RUNS_ONCE_KNOWN: usize = 16;
/// How many more go to looking for a run without objections, once one has gone right.
const RUNS_TO_POLISH: usize = 12;
/// What a run that uses up its time counts as.
const COST_OF_A_TIMEOUT: usize = 15;

/// How far a run got. A greater one is further.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Progress {
    standing: Standing,
    steps_taken: usize,
    prompts_understood: usize,
    blemishes: Reverse<usize>,
}

struct Run {
    play: Play,
    progress: Progress,
    habits: Habits,
}

/// `files` go in the working folder. The plain case must have been played before any other.
pub fn play(
    dialogue: &Dialogue,
    script: &Script,
    files: &[(String, Vec<u8>)],
    program: &Program,
    sandbox: &Sandbox,
    limits: Limits,
) -> Result<Play, SandboxError> {
    let known = match script.plain {
        true => Default::default(),
        false => dialogue.memory.recall(program.files()),
    };
    let learning = known.picks.is_empty();
    let stage = Stage::new(dialogue, script, files, program).map_err(cannot_set_up)?;
    let mut frontier = Frontier::new();
    let mut runs_left = if learning {
        RUNS_TO_LEARN
    } else {
        RUNS_ONCE_KNOWN
    };
    let mut best: Option<Run> = None;
    let mut trial = Picks::new();

    let best = loop {
        let scratch = sandbox.scratch()?;
        let mut choices = Choices::new(&known.picks, trial);
        let folder = stage
            .set(scratch.path(), &mut choices)
            .map_err(cannot_set_up)?;
        let before = Snapshot::take(scratch.path());
        let mut talk = Talk::new(dialogue, script, choices);
        let job = program.job(scratch.path(), &folder, limits);
        let mut observation = sandbox.converse(&job, &mut |printed| talk.answer(printed))?;
        let status = observation.status;
        let exited = matches!(status, Status::Exited(_));
        talk.close(&observation.stdout, !matches!(status, Status::Exceeded(_)));

        let judgement = judge(&talk, status, &before.boards_since(scratch.path()), &known);
        if judgement.excused {
            observation.status = Status::Exited(0);
        }
        let bad_end = !exited && (talk.halt.is_none() || talk.transcript.ended_input());
        let progress = progress(&talk, judgement.standing, bad_end);
        frontier.add(progress, talk.choices.neighbours());
        let run = Run {
            progress,
            habits: Habits {
                picks: talk.choices.picks(),
                score_pattern: judgement.score_pattern,
            },
            play: Play {
                observation,
                transcript: talk.transcript.render(),
                outcome: judgement.outcome,
            },
        };

        let timed_out = matches!(status, Status::Exceeded(Limit::Cpu | Limit::Wall));
        runs_left = runs_left.saturating_sub(if timed_out { COST_OF_A_TIMEOUT } else { 1 });
        let is_right = progress.standing == Standing::Right;
        if is_right {
            let is_final = !script.plain || progress.blemishes == Reverse(0);
            runs_left = runs_left.min(if is_final { 0 } else { RUNS_TO_POLISH });
        }
        // Once the habits are known, a failure is reported as it first happened.
        let kept = match best.take() {
            Some(best) if !(is_right || learning) || best.progress >= progress => best,
            _ => run,
        };
        match frontier.next_trial() {
            Some(next) if runs_left > 0 => (trial, best) = (next, Some(kept)),
            _ => break kept,
        }
    };

    if script.plain && best.play.outcome == PlayResult::AsExpected {
        dialogue.memory.keep(program.files(), best.habits);
    }
    Ok(best.play)
}

fn progress(talk: &Talk, standing: Standing, bad_end: bool) -> Progress {
    // Among runs that were carried through, only the cleaner is the better.
    if standing != Standing::Failed {
        return Progress {
            standing,
            steps_taken: 0,
            prompts_understood: 0,
            blemishes: Reverse(talk.complaints + usize::from(bad_end)),
        };
    }
    let taken = (1..=talk.steps.opened()).filter(|step| !talk.challenged.contains(step));
    Progress {
        standing,
        // A step or two can be taken by accident, as a file's or a player's name.
        steps_taken: taken.count().saturating_sub(2),
        prompts_understood: talk.understood.len(),
        blemishes: Reverse(talk.complaints),
    }
}

fn cannot_set_up(error: io::Error) -> SandboxError {
    SandboxError::Machine(format!("cannot set up the program's folder: {error}"))
}
