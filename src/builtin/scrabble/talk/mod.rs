//! One run: decides which rule answers each wait, and notes what went against the script.

mod respond;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use super::board::Field;
use super::habits::{Choice, Choices, Prompt};
use super::matching::candidates;
use super::menu::Menu;
use super::reply::Reply;
use super::rules::{Action, Dialogue};
use super::script::Script;
use super::steps::{Phase, Steps};
use super::values::Values;
use crate::run::dialogue::pattern::{Pattern, any_match};
use crate::run::dialogue::screen::{Screen, plain_text};
use crate::run::dialogue::transcript::{LONGEST_SCREEN, Transcript, Typed};
use crate::sandbox;

/// The two answers to try on any prompt, numbered as if they were rules.
const ENTER: usize = usize::MAX;
const AGAIN: usize = usize::MAX - 1;
/// How often one prompt is answered between two steps, besides once for each player.
const PATIENCE: usize = 3;
const MOST_WAITS: usize = 1000;

/// Why we stopped answering.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    /// A rule said so.
    Told,
    /// It kept asking this.
    Repeated(String),
    /// It asked for a move, and the script has no more.
    WantsMore,
    /// The script has nothing that would answer this.
    Unanswerable(String),
}

/// The last prompt that was more than a pause.
#[derive(Clone)]
struct Question {
    rule: usize,
    line: String,
    menu: Menu,
}

pub struct Talk<'a> {
    pub dialogue: &'a Dialogue,
    pub script: &'a Script,
    pub choices: Choices<'a>,
    pub steps: Steps<'a>,
    pub values: Values<'a>,
    pub transcript: Transcript,
    pub halt: Option<Halt>,
    /// The prompts that we may have misread. A run that has any proves nothing against a program.
    pub doubts: Vec<String>,
    /// How many lines looked like objections to what we typed.
    pub complaints: usize,
    /// The steps that drew an objection, or silence.
    pub challenged: BTreeSet<usize>,
    /// The prompts that a rule understood.
    pub understood: BTreeSet<Prompt>,
    /// The screens that follow the last setting, the first step and the last step.
    pub after_setup: usize,
    pub after_first_step: usize,
    pub after_last_step: usize,
    /// Whether a builder has been told that there are no more words.
    pub finished: bool,
    /// Whether a step was asked for just as in the plain run.
    pub began: bool,
    /// The first prompt after an illegal step that the plain run did not meet.
    pub after_refusal: Option<String>,
    question: Option<Question>,
    step_question: Option<String>,
    last_rule: Option<usize>,
    /// Whether the last answer carried a value, and so could be refused.
    refusable: bool,
    doubted_last: bool,
    used: BTreeSet<usize>,
    repeats: BTreeMap<Prompt, usize>,
    step_prompts: BTreeSet<Prompt>,
    menus: BTreeMap<String, Menu>,
    bytes_seen: usize,
}

impl<'a> Talk<'a> {
    pub fn new(dialogue: &'a Dialogue, script: &'a Script, choices: Choices<'a>) -> Self {
        Talk {
            dialogue,
            script,
            choices,
            steps: Steps::new(&script.steps),
            values: Values::new(dialogue, script),
            transcript: Transcript::default(),
            halt: None,
            doubts: Vec::new(),
            complaints: 0,
            challenged: BTreeSet::new(),
            understood: BTreeSet::new(),
            after_setup: 0,
            after_first_step: 0,
            after_last_step: 0,
            finished: false,
            began: false,
            after_refusal: None,
            question: None,
            step_question: None,
            last_rule: None,
            refusable: false,
            doubted_last: false,
            used: BTreeSet::new(),
            repeats: BTreeMap::new(),
            step_prompts: BTreeSet::new(),
            menus: BTreeMap::new(),
            bytes_seen: 0,
        }
    }

    /// Answers a program that has printed this and now waits.
    pub fn answer(&mut self, printed: &[u8]) -> sandbox::Reply {
        self.bytes_seen += printed.len();
        let screen = Screen::new(&printed[printed.len().saturating_sub(LONGEST_SCREEN)..]);
        let typed = match self.halt {
            Some(_) => Typed::Nothing,
            None => self.decide(&screen).unwrap_or_else(|halt| self.stop(halt)),
        };
        let reply = typed.reply();
        self.transcript.push(screen.text, typed);
        reply
    }

    /// Takes all that the program printed, once it has ended.
    pub fn close(&mut self, stdout: &[u8], exited: bool) {
        if exited && self.halt.is_none() {
            self.it_was_a_pause();
        }
        let rest = stdout.get(self.bytes_seen..).unwrap_or_default();
        // An end that was reached is at the bottom. The cause of an endless loop is at the top.
        let rest = match exited {
            true => &rest[rest.len().saturating_sub(LONGEST_SCREEN)..],
            false => &rest[..rest.len().min(LONGEST_SCREEN / 64)],
        };
        self.transcript.push(plain_text(rest), Typed::Nothing);
    }

    pub fn last_question(&self) -> &str {
        self.question.as_ref().map_or("", |question| &question.line)
    }

    /// The prompt for the steps, if they were reached.
    pub fn last_step_question(&self) -> &str {
        self.step_question
            .as_deref()
            .unwrap_or(self.last_question())
    }

    fn stop(&mut self, halt: Halt) -> Typed {
        self.choices.note_trouble();
        self.halt = Some(halt);
        // A builder that is killed loses what it has written and not yet flushed.
        let may_save = self.script.builds() && self.steps.phase() == Phase::After;
        match may_save && self.transcript.last_typed() != Some(&Typed::EndOfInput) {
            true => Typed::EndOfInput,
            false => Typed::Nothing,
        }
    }

    fn decide(&mut self, screen: &Screen) -> Result<Typed, Halt> {
        let line = self.masked(screen);
        let menu = self.menu(screen, &line);
        let phase = self.steps.phase();
        let matched = candidates(self.dialogue, screen, menu.as_ref(), phase, &self.used);
        let rule = matched.first().copied();
        let prompt = Prompt { line, rule };
        let objects = self.hear_objections(screen);
        if !objects && rule.is_some_and(|rule| !self.is_again(rule)) {
            self.it_was_a_pause();
        }

        let choice = Choice::Rule {
            prompt: prompt.clone(),
            // The last step is typed as the others were.
            done: phase == Phase::After && !self.step_prompts.contains(&prompt),
        };
        let novel = !self.choices.is_learnt(&choice);
        let strange = !self.choices.knows_line(&prompt.line);
        let unforeseen = strange && self.choices.has_habits() && phase != Phase::Before;
        let may_refuse = self.steps.current_is_illegal() || (unforeseen && !self.finished);
        let options = self.options(&matched, screen, novel && self.refusable && may_refuse);
        let pick = self.choices.pick(choice, options);
        if strange && self.steps.current_is_illegal() {
            self.after_refusal.get_or_insert(screen.last_line().into());
        }
        self.doubted_last = strange && self.is_doubtful(pick, &matched);
        if self.doubted_last {
            self.choices.note_trouble();
            self.doubts.push(screen.last_line().into());
        }

        if !objects && !self.finished && matched.contains(&pick) && !self.is_again(pick) {
            self.understood.insert(prompt.clone());
        }

        let repeats = self.repeats.entry(prompt.clone()).or_default();
        *repeats += 1;
        let patience = PATIENCE + self.script.players().unwrap_or(0);
        if *repeats > patience || self.transcript.len() > MOST_WAITS {
            let asked = if self.is_again(pick) {
                self.last_question()
            } else {
                screen.last_line()
            };
            return Err(Halt::Repeated(asked.into()));
        }

        self.last_rule = Some(pick);
        self.refusable = false;
        if self.is_pause(pick) {
            return Ok(Typed::enter());
        }
        if !self.is_again(pick) {
            self.used.insert(pick);
            self.question = Some(Question {
                rule: pick,
                line: screen.last_line().into(),
                menu: menu.unwrap_or_default(),
            });
        }
        match self.question.clone() {
            Some(question) => self.reply(&question, screen, prompt, novel),
            None => Ok(Typed::enter()),
        }
    }

    /// The prompt's last line, without what varies from one asking to the next.
    fn masked(&self, screen: &Screen) -> String {
        static VARYING: LazyLock<Pattern> =
            LazyLock::new(|| Pattern::fixed(r"\d+|\b(?-i:[A-Z][a-z]?)\b|\b[a-z]\b"));
        if screen.lines.is_empty() {
            return format!("nothing, after {:?}", self.last_rule);
        }
        let word = self.steps.current().map(|step| step.get(Field::Word));
        let names = self.dialogue.player_names().iter().map(String::as_str);
        let varying: Vec<&str> = names.chain(word).collect();
        let line = VARYING.replace_all(screen.last_line(), "");
        let words = line.split(|c: char| !c.is_alphabetic());
        let fixed = words.filter(|word| !varying.iter().any(|v| v.eq_ignore_ascii_case(word)));
        fixed.collect()
    }

    /// Some programs show a menu once, and later only the prompt that followed it.
    fn menu(&mut self, screen: &Screen, line: &str) -> Option<Menu> {
        if let Some(menu) = Menu::find(&screen.lines) {
            self.menus.insert(line.into(), menu);
        }
        self.menus.get(line).cloned()
    }

    fn hear_objections(&mut self, screen: &Screen) -> bool {
        if !self.refusable {
            return false;
        }
        let lines = screen.lines.iter();
        let objections = lines.filter(|line| any_match(&self.dialogue.complaints, line));
        let objections = objections.count();
        self.complaints += objections;
        if objections > 0 || screen.lines.is_empty() {
            self.challenged.insert(self.steps.opened());
            self.choices.note_trouble();
        }
        objections > 0
    }

    /// Clears the doubt about an unknown prompt among the steps, which Enter has got us past.
    fn it_was_a_pause(&mut self) {
        let guessed = self.last_rule == Some(ENTER) && self.steps.phase() != Phase::Before;
        if guessed && self.doubted_last {
            self.doubts.pop();
        }
    }

    /// The rules that match, then the two guesses.
    fn options(&self, matched: &[usize], screen: &Screen, refusal_is_due: bool) -> Vec<usize> {
        let paused = self
            .last_rule
            .is_some_and(|r| r != ENTER && self.is_pause(r));
        let was_illegal = refusal_is_due && self.steps.current_is_illegal();
        let silent = screen.lines.is_empty() && !paused;
        let guesses = match (&self.question, was_illegal || silent) {
            (None, _) => vec![ENTER],
            (Some(_), true) => vec![AGAIN, ENTER],
            (Some(_), false) => vec![ENTER, AGAIN],
        };
        let mut options = [matched, &guesses].concat();
        // "Choose a word from the dictionary!" is a refusal, not a request for a word alone.
        let is_a_prompt = screen.last_line().ends_with([':', '?', '>']);
        if refusal_is_due && !is_a_prompt && !self.fields(options[0]).is_empty() {
            options.sort_by_key(|&option| option != AGAIN);
        }
        options
    }

    fn is_doubtful(&self, pick: usize, matched: &[usize]) -> bool {
        if matched.is_empty() {
            return true;
        }
        let among_steps = self.choices.has_habits() && self.steps.phase() == Phase::During;
        let asked = self.question.as_ref().map(|asked| self.fields(asked.rule));
        let fields = self.fields(pick);
        let same_question = !fields.is_empty() && asked == Some(fields);
        let harmless = self.is_pause(pick) || self.is_again(pick);
        among_steps && !same_question && !harmless
    }

    fn nth_reply(&self, rule: usize, index: usize) -> Option<&Reply> {
        match &self.dialogue.rules.get(rule)?.action {
            Action::Reply(replies) => replies.get(index),
            Action::Choose(_) => None,
        }
    }

    fn fields(&self, rule: usize) -> Vec<Field> {
        let pick = self.choices.picked(&Choice::Reply(rule)).unwrap_or(0);
        self.nth_reply(rule, pick)
            .map(Reply::fields)
            .unwrap_or_default()
    }

    fn is_pause(&self, rule: usize) -> bool {
        rule == ENTER || self.nth_reply(rule, 0).is_some_and(Reply::is_enter)
    }

    fn is_again(&self, rule: usize) -> bool {
        rule == AGAIN || self.nth_reply(rule, 0) == Some(&Reply::Again)
    }
}
