//! A dialogue: its files' rules and patterns, checked, compiled and put in order of precedence.

use std::collections::BTreeMap;
use std::ops::Range;

use toml::Spanned;

use super::file::{File, RuleTable, Texts};
use super::habits::Memory;
use super::reply::{Reply, VALUES, Value};
use super::steps::Phase;
use crate::run::dialogue::pattern::Pattern;
use crate::suite::{SuiteError, TomlFile};

/// The name of the board, wherever a program asks for one.
pub const NAME: &str = "trial";

/// How to answer a program and how to read its results.
#[derive(Debug, Default)]
pub struct Dialogue {
    pub(super) rules: Vec<Rule>,
    /// The ways to say that there are no more words, best first.
    pub(super) finishes: Vec<Finish>,
    /// The ways to say that a player has nothing to play.
    pub(super) passes: Vec<Reply>,
    pub(super) complaints: Vec<Pattern>,
    pub(super) scores: Vec<Pattern>,
    pub(super) winner: Vec<Pattern>,
    pub(super) tie: Vec<Pattern>,
    pub(super) turn: Vec<Pattern>,
    pub(super) folders: Vec<String>,
    pub(super) board_names: Vec<String>,
    pub(super) dictionary_names: Vec<String>,
    pub(super) dictionary: Vec<String>,
    /// Placeholders for which a program takes one of several spellings.
    pub(super) spellings: BTreeMap<String, Vec<String>>,
    /// Placeholders that give their next entry at each use.
    pub(super) lists: BTreeMap<String, Vec<String>>,
    /// Matches a mention of a player.
    pub(super) player: Option<Pattern>,
    pub(super) memory: Memory,
}

#[derive(Debug)]
pub(super) struct Rule {
    /// Lower wins. Each file written for one program has its own, and the generic ones share the last.
    pub rank: usize,
    pub pattern: Pattern,
    pub action: Action,
    pub unless: Option<Pattern>,
    pub screen: Option<Pattern>,
    pub when: Option<Vec<Phase>>,
    pub once: bool,
    /// Whether the reply goes without Enter.
    pub key: bool,
}

#[derive(Debug)]
pub(super) enum Action {
    /// Type whichever of these the program turns out to take.
    Reply(Vec<Reply>),
    /// Choose the menu's entry that matches. With a value, the one that names that value.
    Choose(Option<Value>),
}

#[derive(Debug)]
pub(super) enum Finish {
    Reply(Reply),
    /// Type what the program told its user to, if it did: the pattern's `{command}`.
    Hint(Pattern),
}

pub(super) const GENERIC: usize = usize::MAX;

impl Dialogue {
    /// Reads rule files. A later one adds to and wins over an earlier.
    pub fn parse(layers: &[TomlFile]) -> Result<Dialogue, SuiteError> {
        let mut dialogue = Dialogue::default();
        let mut files = Vec::new();
        let mut named = BTreeMap::new();
        for layer in layers {
            let mut file: File = layer.parse()?;
            for (table, into) in [
                (&mut file.spellings, &mut dialogue.spellings),
                (&mut file.lists, &mut dialogue.lists),
            ] {
                let entries = std::mem::take(table).into_iter();
                into.extend(entries.map(|(name, texts)| (name, texts.0)));
            }
            for (key, source) in &file.patterns {
                Pattern::new(source.get_ref())
                    .map_err(|cause| locate(layer, (source.span(), cause)))?;
                named.insert(format!("{{{key}}}"), format!("(?:{})", source.get_ref()));
            }
            files.push((layer, file));
        }

        let (spellings, lists) = (dialogue.spellings.clone(), dialogue.lists.clone());
        let names = dialogue.player_names().iter();
        let names: String = names.map(|n| format!("|{}", regex::escape(n))).collect();
        let compiler = Compiler {
            named,
            defined: spellings.keys().chain(lists.keys()).map(|k| &**k).collect(),
            player: format!(r"\b(?:(?:player|jogador|p)[ _#.:no]{{0,4}}\d{names})\b"),
        };
        for (rank, (layer, file)) in files.iter().rev().enumerate() {
            let rank = if file.generic { GENERIC } else { rank };
            dialogue
                .add(file, rank, &compiler)
                .map_err(|fault| locate(layer, fault))?;
        }
        dialogue.player = compiler.pattern("{player}").ok();
        Ok(dialogue)
    }

    fn add(&mut self, file: &File, rank: usize, compiler: &Compiler) -> Result<(), Fault> {
        for table in &file.rule {
            self.rules.push(compiler.rule(table, rank)?);
        }
        let hints = compiler.patterns(&file.finish_hints, &["{command}"])?;
        self.finishes.extend(hints.into_iter().map(Finish::Hint));
        let finishes = compiler.replies(&file.finish)?;
        self.finishes
            .extend(finishes.into_iter().map(Finish::Reply));
        self.passes.extend(compiler.replies(&file.pass)?);
        for (texts, needs, into) in [
            (&file.complaints, &[][..], &mut self.complaints),
            (&file.scores, &["{score}"], &mut self.scores),
            (&file.winner, &["{player}"], &mut self.winner),
            (&file.tie, &[], &mut self.tie),
            (&file.turn, &["{player}"], &mut self.turn),
        ] {
            into.extend(compiler.patterns(texts, needs)?);
        }
        for (texts, into) in [
            (&file.folders, &mut self.folders),
            (&file.board_names, &mut self.board_names),
            (&file.dictionary_names, &mut self.dictionary_names),
        ] {
            into.extend(each(texts).map(|(_, text)| text.to_owned()));
        }
        let words = file.dictionary.split_whitespace();
        self.dictionary.extend(words.map(str::to_lowercase));
        Ok(())
    }

    pub(super) fn player_names(&self) -> &[String] {
        self.lists.get("player_name").map_or(&[], Vec::as_slice)
    }
}

/// Where in a file something is wrong, and what.
type Fault = (Range<usize>, String);

fn locate(file: &TomlFile, (span, cause): Fault) -> SuiteError {
    file.place(span).error(cause)
}

fn each(texts: &Texts) -> impl Iterator<Item = (Range<usize>, &str)> {
    texts.iter().flat_map(|list| {
        let texts = list.get_ref().0.iter();
        texts.map(|text| (list.span(), text.as_str()))
    })
}

struct Compiler<'a> {
    /// The entries of `[patterns]`, by their names in braces.
    named: BTreeMap<String, String>,
    defined: Vec<&'a str>,
    /// The pattern for a mention of a player, by number or by a name that we gave.
    player: String,
}

impl Compiler<'_> {
    fn pattern(&self, source: &str) -> Result<Pattern, String> {
        let named = self.named.iter();
        let source = named
            .fold(source.to_owned(), |source, (name, text)| {
                source.replace(name, text)
            })
            .replacen("{player}", &format!("(?P<player>{})", self.player), 1)
            .replace("{player}", &self.player)
            .replace("{score}", r"(?P<score>\d+)")
            .replace("{command}", r#"(?P<command>[^\s"'`()<>\[\],]+)"#)
            .replace("{name}", NAME);
        Pattern::new(&source)
    }

    fn patterns(&self, texts: &Texts, needs: &[&str]) -> Result<Vec<Pattern>, Fault> {
        let compile = |source: &str| match needs.iter().find(|need| !source.contains(**need)) {
            Some(need) => Err(format!("the pattern `{source}` needs a `{need}`")),
            None => self.pattern(source),
        };
        each(texts)
            .map(|(span, source)| compile(source).map_err(|cause| (span, cause)))
            .collect()
    }

    fn replies(&self, texts: &Texts) -> Result<Vec<Reply>, Fault> {
        each(texts)
            .map(|(span, text)| Reply::parse(text, &self.defined).map_err(|cause| (span, cause)))
            .collect()
    }

    fn rule(&self, spanned: &Spanned<RuleTable>, rank: usize) -> Result<Rule, Fault> {
        let table = spanned.get_ref();
        let compile = |source: &Spanned<String>| {
            self.pattern(source.get_ref())
                .map_err(|cause| (source.span(), cause))
        };
        let (pattern, action) = match (&table.prompt, &table.reply, &table.option) {
            (Some(prompt), Some(_), None) => {
                (compile(prompt)?, Action::Reply(self.replies(&table.reply)?))
            }
            (None, None, Some(option)) => {
                let (source, value) = option_value(option.get_ref());
                let source = Spanned::new(option.span(), source);
                (compile(&source)?, Action::Choose(value))
            }
            _ => {
                let cause = "a rule has either `prompt` and `reply`, or `option`";
                return Err((spanned.span(), cause.into()));
            }
        };
        Ok(Rule {
            rank,
            pattern,
            action,
            unless: table.unless.as_ref().map(compile).transpose()?,
            screen: table.screen.as_ref().map(compile).transpose()?,
            when: table.when.as_ref().map(|when| when.0.clone()),
            once: table.once,
            key: table.key,
        })
    }
}

/// Turns the placeholder in a menu's pattern into a group, whose text is later compared with it.
fn option_value(source: &str) -> (String, Option<Value>) {
    for (name, value) in VALUES {
        let placeholder = format!("{{{name}}}");
        if value != Value::Name && source.contains(&placeholder) {
            let source = source.replacen(&placeholder, r"(?P<value>\w+?)", 1);
            return (source, Some(value));
        }
    }
    (source.into(), None)
}
