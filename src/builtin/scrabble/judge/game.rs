//! Judges a game by when it ended, and by its scores or its winner.

use super::{Finding, differs, halted, wrong};
use crate::builtin::scrabble::advice::Trouble;
use crate::builtin::scrabble::board::Step;
use crate::builtin::scrabble::habits::Habits;
use crate::builtin::scrabble::reply::Value;
use crate::builtin::scrabble::results::{Output, Results, Scores, players_in, sorted};
use crate::builtin::scrabble::script::Expect;
use crate::builtin::scrabble::talk::{Halt, Talk};
use crate::run::dialogue::PlayResult;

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

/// A game may also refuse a number by going on with one that is allowed. It need not even ask, on
/// a board that is only large enough for two. The script's moves bring each player into view.
pub fn refused(talk: &Talk) -> Finding {
    let players = talk.script.players().unwrap_or(0);
    let output = output(talk);
    let seen = players_in(talk.dialogue, &(output.opening + &output.game)).len();
    let plays_with_others =
        (seen >= 2 && seen != players) || (players != 2 && !was_told_the_players(talk));
    let uses_its_own_board = talk.script.board().is_none() && talk.complaints > 0;
    match talk.began && !plays_with_others && !uses_its_own_board {
        true => {
            let message = "The game began, and must not.";
            Finding::Proven(differs(message, "a refusal", "a request for a move"))
        }
        false => Finding::Right,
    }
}

pub fn examine(talk: &Talk, want: &[u32], results: &Results, habits: &Habits) -> Finding {
    let game = Game {
        talk,
        want,
        results,
        trusted: (results.scores.iter())
            .find(|s| s.fresh && Some(s.pattern) == habits.score_pattern),
        winner: results.names_the_winner(want),
    };
    if game.is_right() {
        return Finding::Right;
    }
    let unclear = game.trouble().map(Finding::Unclear);
    unclear
        .or_else(|| game.wrong_end())
        .unwrap_or_else(|| game.wrong_result())
}

struct Game<'a> {
    talk: &'a Talk<'a>,
    want: &'a [u32],
    results: &'a Results,
    /// The final scores, by the pattern that read them rightly in the plain run.
    trusted: Option<&'a Scores>,
    /// Whether the right winner was named, if one was.
    winner: Option<bool>,
}

impl Game<'_> {
    fn wants_more(&self) -> bool {
        self.talk.halt == Some(Halt::WantsMore)
    }

    fn kept_asking(&self) -> bool {
        matches!(
            self.talk.halt,
            Some(Halt::Repeated(_) | Halt::Unanswerable(_))
        )
    }

    fn agrees(&self, scores: &Scores) -> bool {
        scores.sorted == sorted(self.want)
    }

    fn scores_agree(&self) -> bool {
        let counts = |scores: &&Scores| scores.fresh || self.trusted.is_none();
        let mut readings = self.results.scores.iter().filter(counts);
        readings.any(|scores| self.agrees(scores))
    }

    fn is_right(&self) -> bool {
        let (script, steps) = (self.talk.script, &self.talk.steps);
        if self.wants_more() || steps.opened() == 0 {
            false
        } else if steps.left() > 0 {
            // A program may play the last, forced moves by itself. Only full scores show that.
            let trusted_agree = self.trusted.is_some_and(|scores| self.agrees(scores));
            !self.kept_asking() && (trusted_agree || (script.plain && self.scores_agree()))
        } else if self.scores_agree() {
            self.winner != Some(false) || matches!(script.expect, Expect::Scores(_))
        } else {
            self.winner == Some(true) && self.trusted.is_none()
        }
    }

    /// What we may have failed to tell the program.
    fn trouble(&self) -> Option<Trouble> {
        let talk = self.talk;
        let passes_midway = talk
            .script
            .steps
            .iter()
            .rev()
            .skip(1)
            .any(|s| *s == Step::Pass);
        let is_waiting = self.wants_more() || self.kept_asking();
        if self.want.len() > 2 && !was_told_the_players(talk) {
            Some(Trouble::Players)
        } else if is_waiting && passes_midway && talk.steps.opened() > 0 {
            Some(Trouble::Pass)
        } else if let Some(Halt::Unanswerable(prompt)) = &talk.halt {
            Some(Trouble::Refused(prompt.clone()))
        } else {
            None
        }
    }

    fn wrong_end(&self) -> Option<Finding> {
        let (typed, left) = (self.talk.steps.opened(), self.talk.steps.left());
        let is_announced = self.winner.is_some();
        if typed == 0 {
            let message = "The game did not begin.";
            Some(wrong(self.differs(message, "a request for a move", "none")))
        } else if self.wants_more() || (self.kept_asking() && (left > 0 || !is_announced)) {
            let message = "The game did not end with the move that covers the last letter.";
            Some(wrong(self.differs(message, "the result", "another prompt")))
        } else if left > 0 {
            let after = |moves| format!("an end after {moves} moves were typed");
            let message = "The game ended before the last move.";
            let has_result = is_announced || self.results.scores.iter().any(|s| s.fresh);
            Some(Finding::Wrong {
                outcome: self.differs(message, &after(typed + left), &after(typed)),
                carried: typed > 2 && has_result,
            })
        } else {
            None
        }
    }

    fn wrong_result(&self) -> Finding {
        // Numbers that add up to the board's words are scores, and not ranks or seats.
        let total = |scores: &[u32]| scores.iter().copied().map(u64::from).sum::<u64>();
        let mut readings = self.results.scores.iter();
        let plausible = readings.find(|s| s.fresh && total(&s.sorted) == total(self.want));
        if let Some(got) = self.trusted.or(plausible).filter(|_| !self.scores_agree()) {
            let (want, got) = (listed(self.want), listed(&got.sorted));
            Finding::Wrong {
                outcome: self.differs("The scores are wrong.", &want, &got),
                carried: true,
            }
        } else if self.winner == Some(false) && self.talk.script.plain && !self.results.tie {
            Finding::Unclear(Trouble::Starter)
        } else if self.winner == Some(false) {
            let got = match self.results.winners.first() {
                Some(number) if !self.results.tie => format!("a win for player {number}"),
                _ => "a tie".into(),
            };
            let want = announcement(self.want);
            wrong(self.differs("The wrong result was announced.", &want, &got))
        } else {
            Finding::Unclear(Trouble::NoResult)
        }
    }

    fn differs(&self, message: &str, want: &str, got: &str) -> PlayResult {
        let mut message = halted(self.talk, message);
        for step in &self.talk.script.steps {
            if let Step::Illegal(square) = step {
                message += &format!(" The move `{square}` had to be refused and asked for again.");
            }
        }
        differs(message, want, got)
    }
}

fn listed(scores: &[u32]) -> String {
    let scores: Vec<String> = sorted(scores).iter().map(u32::to_string).collect();
    format!("scores of {}", scores.join(", "))
}

fn announcement(want: &[u32]) -> String {
    let best = want.iter().max();
    let winners: Vec<usize> = (0..want.len()).filter(|&i| want.get(i) == best).collect();
    match winners[..] {
        [only] => format!("a win for player {}, counting from who began", only + 1),
        _ => "a tie".into(),
    }
}
