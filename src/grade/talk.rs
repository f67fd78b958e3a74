//! Turns the play of a dialogue case into a verdict.

use std::fs;

use super::batch::read_saved;
use super::{Diff, Finding, GradeError, Grader, Verdict};
use crate::dialogue::{self, Dialogue, Outcome, Script};
use crate::sandbox::{Limits, Observation};
use crate::submission::{Choices, Program, Unjudged};
use crate::suite::{Case, Suite};
use crate::text::{self, Keep};

const TRANSCRIPT_LINES: usize = 400;
/// How much of the transcript goes into the reason why a submission is unjudged.
const LAST_LINES: usize = 40;

/// The suite's rules, then the submission's `dialogue.toml`, then those given for it.
pub fn rules(suite: &Suite, program: &Program, choices: &Choices) -> Result<Dialogue, GradeError> {
    let mut layers = suite.dialogue.clone();
    let unusable = |why: String| Unjudged::new(why, "Mend that dialogue file.");
    let mut folders: Vec<_> = program.home().ancestors().collect();
    folders.reverse();
    for name in folders.iter().map(|folder| folder.join("dialogue.toml")) {
        let name = name.to_string_lossy().into_owned();
        if let Ok(bytes) = read_saved(program.files(), &name, 1 << 20) {
            layers.push((name, text::decode(&bytes)));
        }
    }
    if let Some(path) = &choices.dialogue {
        let name = path.display().to_string();
        let bytes =
            fs::read(path).map_err(|error| unusable(format!("{name} cannot be read: {error}")))?;
        layers.push((name, text::decode(&bytes)));
    }
    Dialogue::parse(&layers).map_err(|error| match Dialogue::parse(&suite.dialogue) {
        Ok(_) => unusable(error.to_string()).into(),
        Err(error) => suite.source.place("").error(error.to_string()).into(),
    })
}

pub fn run(
    grader: &Grader,
    program: &Program,
    dialogue: &Dialogue,
    case: &Case,
    script: &Script,
    limits: Limits,
) -> Result<(Observation, Finding), GradeError> {
    let read =
        |(name, text): &(String, _)| Ok((name.clone(), grader.suite.bytes(text)?.into_owned()));
    let files: Vec<_> = case
        .files
        .iter()
        .map(read)
        .collect::<Result<_, GradeError>>()?;
    let script = script.clone().played_first(case.probe);
    let play = dialogue::play(dialogue, &script, &files, program, grader.sandbox, limits)?;
    let transcript = |most| text::excerpt(play.transcript.as_bytes(), most, Keep::End);
    let unjudged = |why: &str, remedy: &str| {
        let reason = format!(
            "{}: {why}. The talk so far:\n{}",
            case.name,
            transcript(LAST_LINES)
        );
        GradeError::from(Unjudged::new(reason, remedy))
    };
    let ended_badly = Finding::of_status(play.observation.status, &limits);
    let mut finding = match (&play.outcome, ended_badly) {
        (Outcome::Stuck { advice }, _) if grader.is_scored(case) || case.probe => {
            return Err(unjudged(
                "the dialogue could not be carried through",
                advice,
            ));
        }
        (Outcome::Stuck { .. }, _) => Finding::new(
            Verdict::Skipped,
            "the dialogue could not be carried through",
        ),
        (_, Some(finding)) => finding,
        (Outcome::AsExpected, _) => Finding::pass(),
        (Outcome::Silent, _) => Finding::new(
            Verdict::WrongOutput,
            "the program ended without reading anything",
        ),
        (Outcome::Differs { message, want, got }, _) => {
            let lines = |side: &str| {
                let shown = text::excerpt(side.as_bytes(), 8, Keep::Start);
                shown.lines().map(str::to_owned).collect()
            };
            let mut finding = Finding::new(Verdict::WrongOutput, text::escape(message));
            let (want, got) = (lines(want), lines(got));
            finding.failure.diff = Some(Diff { want, got });
            finding
        }
    };
    finding.failure.input_bytes = play.transcript.len();
    finding.failure.transcript = Some(transcript(TRANSCRIPT_LINES));
    Ok((play.observation, finding))
}
