//! Turns the rule that answers a question into the text to type, moving through the script's steps.

use super::{AGAIN, Halt, Question, Talk};
use crate::builtin::scrabble::board::Field;
use crate::builtin::scrabble::habits::{Choice, Prompt};
use crate::builtin::scrabble::reply::{Filter, Reply, Value};
use crate::builtin::scrabble::rules::{Action, Finish};
use crate::builtin::scrabble::script::Expect;
use crate::builtin::scrabble::steps::NoStep;
use crate::builtin::scrabble::values::Asked;
use crate::run::dialogue::screen::Screen;
use crate::run::dialogue::transcript::Typed;

impl Talk<'_> {
    pub(super) fn reply(
        &mut self,
        question: &Question,
        screen: &Screen,
        prompt: Prompt,
        novel: bool,
    ) -> Result<Typed, Halt> {
        let rule = &self.dialogue.rules[question.rule];
        let unanswerable = || Halt::Unanswerable(question.line.clone());
        let (reply, values): (_, Vec<&Value>) = match &rule.action {
            Action::Choose(value) => (None, value.iter().collect()),
            Action::Reply(replies) => {
                let choice = Choice::Reply(question.rule);
                let reply = &replies[self.choices.pick(choice, 0..replies.len())];
                (Some(reply), reply.values().collect())
            }
        };
        let fields: Vec<Field> = values.iter().filter_map(|value| value.field()).collect();
        if !fields.is_empty()
            && let Some(instead) = self.advance(&fields, screen, prompt, novel)?
        {
            return Ok(instead);
        }
        self.refusable = !values.is_empty();
        if self.steps.opened() == 0 && values.iter().any(|value| **value != Value::Letter) {
            self.after_setup = self.transcript.len() + 1;
        }

        let typed = match (reply, values.first()) {
            (Some(reply), _) => self.fill(reply, question.rule, screen)?,
            (None, value) => {
                let asked = Asked {
                    rule: question.rule,
                    screen,
                    step: self.steps.current(),
                };
                let upper = Some(&Filter::Upper);
                let value =
                    value.and_then(|v| self.values.spell(v, upper, &asked, &mut self.choices));
                match rule.entry(&question.menu, value.as_deref()) {
                    Some(entry) => Typed::Line(entry.key.clone()),
                    // A menu has no entry for what is wrong on purpose, so type the thing itself.
                    None => Typed::Line(question.menu.not_a_key(value.ok_or_else(unanswerable)?)),
                }
            }
        };
        Ok(match typed {
            Typed::Line(text) if rule.key && !text.is_empty() => Typed::Key(text),
            typed => typed,
        })
    }

    fn fill(&mut self, reply: &Reply, rule: usize, screen: &Screen) -> Result<Typed, Halt> {
        let step = self.steps.current();
        match reply {
            Reply::End => Ok(Typed::EndOfInput),
            Reply::Stop => Err(Halt::Told),
            Reply::Again => Ok(Typed::enter()),
            Reply::Text(parts) => {
                let asked = Asked { rule, screen, step };
                let text = self.values.fill(parts, &asked, &mut self.choices);
                let unanswerable = || Halt::Unanswerable(screen.last_line().into());
                text.map(Typed::Line).ok_or_else(unanswerable)
            }
        }
    }

    /// Moves to the step that these fields belong to. Where there is none, says what to type instead.
    fn advance(
        &mut self,
        fields: &[Field],
        screen: &Screen,
        prompt: Prompt,
        novel: bool,
    ) -> Result<Option<Typed>, Halt> {
        let passes = &self.dialogue.passes;
        if self.steps.take_pass(fields) {
            // Most programs pass by themselves, so the first option is to type nothing.
            let pick = self.choices.pick(Choice::Pass, 0..=passes.len());
            if let Some(pass) = pick.checked_sub(1) {
                return self.fill(&passes[pass], AGAIN, screen).map(Some);
            }
        }
        let opened = self.steps.opened();
        self.began |= !novel;
        match self.steps.ask(fields) {
            Ok(()) => {
                if self.steps.opened() > opened {
                    self.repeats.clear();
                }
                self.after_last_step = self.transcript.len() + 1;
                if opened == 0 {
                    self.after_first_step = self.after_last_step;
                    self.step_question = Some(screen.last_line().into());
                }
                self.step_prompts.insert(prompt);
                Ok(None)
            }
            Err(NoStep::OutOfStep) => Err(Halt::Unanswerable(screen.last_line().into())),
            Err(NoStep::NoneLeft) if self.script.expect == Expect::Exit => {
                Ok(Some(Typed::EndOfInput))
            }
            Err(NoStep::NoneLeft) if self.script.builds() => self.finish(screen).map(Some),
            // A last screen can look like a request for a move. One that we know is such a request.
            Err(NoStep::NoneLeft) if self.step_prompts.contains(&prompt) => Err(Halt::WantsMore),
            Err(NoStep::NoneLeft) if opened == 0 && !novel => Err(Halt::WantsMore),
            Err(NoStep::NoneLeft) => Ok(Some(Typed::enter())),
        }
    }

    /// Tells a builder that there are no more words. If it asks again, the input ends.
    fn finish(&mut self, screen: &Screen) -> Result<Typed, Halt> {
        if std::mem::replace(&mut self.finished, true) {
            return Ok(Typed::EndOfInput);
        }
        let told = self.transcript.printed(0..self.transcript.len()) + &screen.text;
        let way = |finish: &Finish| match finish {
            Finish::Reply(reply) => Some(reply.clone()),
            Finish::Hint(hint) => Some(Reply::literal(
                hint.find_all(&told).last()?.group("command")?,
            )),
        };
        let ways: Vec<Option<Reply>> = self.dialogue.finishes.iter().map(way).collect();
        let options = (0..ways.len()).filter(|&index| ways[index].is_some());
        let pick = self.choices.pick(Choice::Finish, options);
        self.refusable = true;
        let way = ways.into_iter().nth(pick).flatten();
        self.fill(&way.unwrap_or(Reply::End), AGAIN, screen)
    }
}
