//! Compares what came of a run with what its script expects.
//!
//! A run whose whole result is wrong is judged on the script's aspect alone. A difference
//! is held against a program only where the talk went as understood.

mod builder;
mod confirmed;
mod evidence;
mod game;
mod hands;
mod moves;
pub mod results;
mod turns;

use std::sync::LazyLock;

use self::evidence::Evidence;
pub use self::evidence::{Calibration, Conclusion, Difference, Judge, Trouble};
use self::game::Game;
use super::board::{Board, Field, Step};
use super::rules::Value;
use super::runner::Run;
use super::script::{Aspect, Expect, Task};
use super::talk::{Halt, Log, Wait, reads_out_of_bounds};
use crate::run::GradeError;
use crate::run::dialogue::pattern::Pattern;
use crate::sandbox::Status;

pub struct Judgement {
    pub conclusion: Conclusion,
    /// Whether the case fails, whatever its other scripts would show.
    pub is_proven: bool,
    /// Whether the conclusion rests on a person's word that the replies were right.
    pub is_confirmed: bool,
    /// How many of the script's legal words a builder saved in their places.
    pub words_in_place: usize,
}

impl Judge<'_> {
    pub fn judge(&self, run: &Run) -> Result<Judgement, GradeError> {
        let evidence = self.examine(run)?;
        let last_step = run.log.steps().last().map(|step| &self.script.steps[step]);
        let is_proven = matches!(evidence, Evidence::Proven(_));
        let mut conclusion = self.weigh(evidence, run);
        let is_confirmed = !matches!(conclusion, Conclusion::Right) && self.is_confirmed(run);
        if is_confirmed && !conclusion.passes() {
            conclusion = self.conclude_confirmed(run);
        }
        let crashed_on_illegal_step =
            matches!(conclusion, Conclusion::EndedBadly) && last_step.is_some_and(Step::is_illegal);
        Ok(Judgement {
            is_proven: (is_proven || crashed_on_illegal_step) && self.script.aspect != Aspect::Hand,
            is_confirmed,
            words_in_place: builder::words_in_place(self.script, run),
            conclusion,
        })
    }

    /// What a plain run that has passed adds to what is known.
    pub fn calibration(&self, run: &Run) -> Calibration {
        let mut known = self.known.clone();
        known.picks.extend(run.picks.clone());
        known.reads_out_of_bounds |= reads_out_of_bounds(&run.observation.stdout);
        known.ends_badly |= self.script.builds() && run.ended_badly();
        if let Expect::Scores(want) | Expect::Winner(want) = &self.script.expect {
            let game = Game::new(self, run, want);
            known.score_pattern = known.score_pattern.or(game.pattern_of_right_scores());
            known.lacks_result |= matches!(game.examine(), Evidence::Unclear(Trouble::NoResult));
            let readings = turns::movers(self, self.script, &run.log);
            known.shows_turns |= readings.contains(&Some(self.script.movers()));
        } else if self.is_calibrating() {
            // Later runs are typed with the swap, which hides it.
            known.swap = builder::swap_shown(self.script, run).unwrap_or_default();
            known.written_size = builder::written_size(self.script, run);
        }
        known
    }

    fn examine(&self, run: &Run) -> Result<Evidence, GradeError> {
        let evidence = match (&self.script.task, &self.script.expect) {
            (_, Expect::Exit) => exit(&run.log),
            (&Task::Build { rows, cols }, _) => builder::examine(self, run, (rows, cols)),
            (_, Expect::Scores(want) | Expect::Winner(want)) => self.examine_game(run, want)?,
            (_, Expect::Nothing) => match self.script.aspect {
                Aspect::Draw => hands::draw(self, run),
                Aspect::Progress => hands::progress(self, run),
                _ => moves::in_hand(self, run)?,
            },
            _ => game::refused(self, run),
        };
        Ok(match evidence {
            Evidence::Right => self.out_of_bounds(&run.log).unwrap_or(evidence),
            _ => evidence,
        })
    }

    fn examine_game(&self, run: &Run, want: &[u32]) -> Result<Evidence, GradeError> {
        use Trouble::{Players, Refused};
        let game = Game::new(self, run, want);
        let whole = game.examine();
        let aspect = match (&whole, self.script.aspect) {
            // Wrong turns and wrong moves can lead to the right scores, and wrong scores to the
            // right winner.
            (Evidence::Right, Aspect::Turns) if self.known.shows_turns => turns::order(&game),
            (Evidence::Right, Aspect::Marked) => moves::illegal_move_taken(self, run)?,
            (Evidence::Right, Aspect::Chips) => {
                (game.inflated_scores()).or_else(|| turns::chips_given_away(&game))
            }
            (Evidence::Right, _) => None,
            (Evidence::Wrong(difference), _) if self.is_plain() => {
                turns::shows_understanding(&game).then(|| Evidence::Understood(difference.clone()))
            }
            (Evidence::Unclear(Trouble::NoResult), _) if self.is_calibrating() => game
                .breaks_at_the_end()
                .then(|| Evidence::Understood(game.no_result())),
            (_, Aspect::Marked) => moves::marked(self, run)?,
            (_, Aspect::Turns) if self.known.lacks_result && !self.known.shows_turns => Some(
                Evidence::Unchecked("This game shows neither whose turn it is nor a result."),
            ),
            (_, Aspect::Turns) => turns::order(&game),
            (_, Aspect::Chips) => turns::chips(&game),
            (_, Aspect::Winner) => turns::winner(&game),
            (_, Aspect::End) => game.has_ended_rightly().then_some(Evidence::Right),
            _ => None,
        };
        Ok(match (aspect, &whole) {
            // What we failed to tell the program may explain the aspect too.
            (Some(Evidence::Wrong(_)), Evidence::Unclear(Players | Refused(_))) | (None, _) => {
                whole
            }
            (Some(aspect), _) => aspect,
        })
    }

    /// A refusal that rests on a read past the end of a vector came by luck. A program that makes
    /// such reads on plain input too would fail every case for one fault, and only gets a warning.
    fn out_of_bounds(&self, log: &Log) -> Option<Evidence> {
        let steps: Vec<Option<&Step>> = (log.waits.array_windows())
            .filter(|[_, next]| next.read_out_of_bounds)
            .map(|[answered, _]| answered.step.map(|step| &self.script.steps[step]))
            .collect();
        let only_illegal = steps.iter().all(|step| step.is_some_and(Step::is_illegal));
        let step = (*steps.first()?)?.placing()?;
        (only_illegal && !self.known.reads_out_of_bounds).then(|| {
            let message = format!(
                "The program read past the end of a vector or an array when it was given `{step}`. \
                 That it went on is luck."
            );
            Evidence::Proven(Difference::new(message, "a check before the read", "none"))
        })
    }

    fn weigh(&self, evidence: Evidence, run: &Run) -> Conclusion {
        let (log, expect) = (&run.log, &self.script.expect);
        let ended_input = log.transcript.ended_input();
        let has_result = matches!(evidence, Evidence::Right) && *expect != Expect::Refused;
        let hit_limit = matches!(run.observation.status, Status::Exceeded(_));
        // Once the result is in, or we have cut the input off, a bad end is for the notes to find.
        // So it is if the program has saved, and ends so whatever it is given.
        let is_usual = self.known.ends_badly && log.steps_left == 0 && !run.saved.is_empty();
        let is_excused =
            *expect != Expect::Exit && (has_result || is_usual || (ended_input && hit_limit));
        // A fault that is seen part of the way through is not blamed on a later crash.
        let is_earlier = matches!(&evidence, Evidence::Wrong(it) if it.shown_until.is_some());
        let broke = run.ended_badly() && !is_excused && !is_earlier;
        // A builder that saved a board has done most of its job, and we may have misled it.
        let repeats = |wait: &Wait| self.runner.dialogue.rules[wait.rule].is_again();
        let provoked = self.is_calibrating()
            && (log.complaints().next().is_some()
                || log.waits.iter().any(repeats)
                || !run.saved.is_empty()
                // A game that took every move may have printed a result that we cannot read.
                || (matches!(evidence, Evidence::Unclear(Trouble::NoResult)) && log.steps_left == 0)
                || (ended_input && !offers_end_of_input(log)));

        match (evidence, log.doubt()) {
            _ if log.waits.is_empty() && !run.ended_badly() => Conclusion::Silent,
            (Evidence::Right, _) if !broke => Conclusion::Right,
            (Evidence::Unchecked(reason), _) => Conclusion::Unchecked(reason),
            (Evidence::Proven(difference), _) => Conclusion::Wrong(difference),
            // A builder that has saved every word has understood us, whatever we had to guess.
            (Evidence::Understood(_), doubt)
                if self.is_plain() && (doubt.is_none() || self.script.builds()) =>
            {
                Conclusion::Understood
            }
            (_, Some(doubt)) => Conclusion::Unclear(Trouble::Unknown(doubt.line.clone())),
            // A program that got this far may earn points, which a failed plain run would forfeit.
            _ if broke && !provoked && self.is_calibrating() && run.broke_midway() => {
                Conclusion::Unclear(Trouble::BrokeMidway)
            }
            _ if broke && !provoked => Conclusion::EndedBadly,
            (Evidence::Unclear(trouble), _) => Conclusion::Unclear(trouble),
            (Evidence::Wrong(difference) | Evidence::Understood(difference), _)
                if !self.is_calibrating() =>
            {
                Conclusion::Wrong(difference)
            }
            (Evidence::Wrong(difference), _) => {
                Conclusion::Unclear(self.trouble_in_plain_run(run, Some(difference)))
            }
            _ => Conclusion::Unclear(self.trouble_in_plain_run(run, None)),
        }
    }

    fn trouble_in_plain_run(&self, run: &Run, difference: Option<Difference>) -> Trouble {
        let log = &run.log;
        let first_step = log.waits.iter().find(|wait| wait.is_step());
        let all_taken = first_step.is_some() && log.steps_left == 0;
        let all_taken = all_taken && log.steps().all(|step| !log.is_challenged(step));
        let took_words = all_taken && log.times_typed(&Value::Step(Field::Word)) > 0;
        let lies_one_way = |(_, board): &(String, Board)| {
            let mut pairs = board.words.windows(2);
            board.words.len() > 1 && pairs.all(|w| w[0].get(Field::Dir) == w[1].get(Field::Dir))
        };
        match log.kept_asking() {
            _ if took_words && run.saved.is_empty() => Trouble::NotSaved,
            _ if took_words && run.saved.iter().any(lies_one_way) => Trouble::Direction,
            Some(prompt) if log.steps_left > 0 => Trouble::Refused(prompt.into()),
            _ if let Some(difference) = difference
                && self.script.builds()
                && log.steps_left == 0
                && !run.saved.is_empty() =>
            {
                Trouble::WrongBoard(difference.message)
            }
            _ if log.halt.is_none() && !self.script.builds() && all_taken => Trouble::NoResult,
            _ => {
                let wait = first_step.or(log.waits.last());
                Trouble::Refused(wait.map(|wait| wait.line.clone()).unwrap_or_default())
            }
        }
    }
}

fn offers_end_of_input(log: &Log) -> bool {
    static OFFER: LazyLock<Pattern> =
        LazyLock::new(|| Pattern::fixed(r"\b(ctrl|control)\W{0,3}[zd]\b|\beof\b|end of input"));
    OFFER.is_match(&log.printed_from(0))
}

fn exit(log: &Log) -> Evidence {
    match (&log.halt, log.kept_asking()) {
        (Some(Halt::Repeated(_)), _) if log.transcript.ended_input() => {
            let message = "The program kept asking after its input had ended.";
            Evidence::Wrong(Difference::new(message, "an exit", "the same prompt again"))
        }
        (_, Some(prompt)) => Evidence::Unclear(Trouble::Refused(prompt.into())),
        _ => Evidence::Right,
    }
}
