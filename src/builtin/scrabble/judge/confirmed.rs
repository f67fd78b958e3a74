//! Judges a plain run in which a person has found every reply right.
//!
//! The confirmation names the talk by its digest, so it holds for no other prompts or replies.

use sha2::{Digest, Sha256};

use super::evidence::{Conclusion, Difference, Judge};
use crate::builtin::scrabble::runner::Run;
use crate::builtin::scrabble::talk::Log;
use crate::text;

impl Log {
    /// It leaves out what may vary from run to run, such as a clock or the tiles in a hand.
    pub fn digest(&self) -> String {
        let mut digest = Sha256::new();
        for (screen, wait) in self.waits.iter().enumerate() {
            let typed = self.transcript.get(screen).map(|(_, typed)| typed.marked());
            // A prompt with no words is known by a rule's number, which other rules would shift.
            let line = wait.prompt.line.as_str();
            digest.update(if wait.line.is_empty() { "" } else { line });
            digest.update(typed.unwrap_or_default());
        }
        text::hex(&digest.finalize()[..6])
    }
}

impl Judge<'_> {
    pub fn is_confirmed(&self, run: &Run) -> bool {
        let confirmed = &self.runner.dialogue.confirmed;
        if !self.is_plain() || confirmed.is_empty() {
            return false;
        }
        let digest = run.log.digest();
        confirmed.iter().any(|it| it.eq_ignore_ascii_case(&digest))
    }

    /// What a run that went wrong comes to, once it is confirmed. If the program did a part of its
    /// job, the other cases say what is wrong with the rest.
    pub fn conclude_confirmed(&self, run: &Run) -> Conclusion {
        let log = &run.log;
        let (has_begun, message, want) = match self.script.builds() {
            true => (
                run.broke_midway() || run.saved.iter().any(|(_, board)| !board.words.is_empty()),
                "No board with a word on it was saved.",
                "a board file",
            ),
            false => (
                log.got_past_first_step(),
                "The game did not get past its first move.",
                "a whole game",
            ),
        };
        match (has_begun, run.ended_badly()) {
            (true, _) => Conclusion::Understood,
            (false, true) => Conclusion::EndedBadly,
            (false, false) => {
                Conclusion::Wrong(Difference::new(log.with_halt(message), want, "none"))
            }
        }
    }
}
