//! Says why a talk could not be carried through, with a rule to start from.

use std::sync::LazyLock;

use super::reply::Value;
use super::talk::Talk;
use crate::run::dialogue::pattern::Pattern;

pub enum Trouble {
    /// No rule understands this prompt.
    Unknown(String),
    /// A rule matches this prompt, but the program takes none of its replies.
    Refused(String),
    NotSaved,
    /// Every word was saved in the same direction.
    Direction,
    NoResult,
    /// The winner is not the one expected, counting from the first player.
    Starter,
    OneSide,
    Players,
    Pass,
}

pub fn advise(talk: &Talk, trouble: Trouble) -> String {
    let (what, start) = match trouble {
        Trouble::Unknown(prompt) if prompt.is_empty() => (
            "The program waited for input without a prompt.".into(),
            rule("", likely_reply(talk)),
        ),
        Trouble::Unknown(prompt) => (
            format!("No rule answers the prompt \"{prompt}\"."),
            rule(&prompt, likely_reply(talk)),
        ),
        Trouble::Refused(prompt) => (
            format!("No reply to the prompt \"{prompt}\" got the program any further."),
            rule(&prompt, likely_reply(talk)),
        ),
        Trouble::NotSaved => (
            format!(
                "The words were typed, but no board file appeared. The last prompt was \"{}\". \
                 The program may have its own command for saving.",
                talk.last_question()
            ),
            "finish = \"save\"".into(),
        ),
        Trouble::NoResult => (
            "The game was played, but no pattern read its scores or its winner.".into(),
            "scores = '{player} has {score}'\nwinner = 'victory to {player}'".into(),
        ),
        Trouble::Direction => (
            "Every word was saved in one direction. The program may have its own words for H and V."
                .into(),
            rule("the prompt for the direction", "{dir:across|down}"),
        ),
        Trouble::Starter => (
            "The game named another winner than expected, and no scores were read. If a player \
             other than the first began, a pattern must read whose turn it is."
                .into(),
            "turn = 'over to {player}'".into(),
        ),
        Trouble::OneSide => (
            "The program asked twice for the size, and one rule answered both times.".into(),
            rule("the prompt for the columns", "{cols}"),
        ),
        Trouble::Players => (
            "The program was never seen to ask how many will play.".into(),
            rule("the prompt for the players", "{players}"),
        ),
        Trouble::Pass => (
            "A player had no tile left, and the program may have waited to be told so.".into(),
            "pass = \"pass\"".into(),
        ),
    };
    format!(
        "{what} Adapt this, and put it in a file for --dialogue or in dialogue.toml in the \
         submission (docs/dialogues.md has the keys and placeholders):\n\n{start}\n"
    )
}

fn rule(prompt: &str, reply: &str) -> String {
    static NUMBER: LazyLock<Pattern> = LazyLock::new(|| Pattern::fixed(r"\d+"));
    static UNREADABLE: LazyLock<Pattern> = LazyLock::new(|| Pattern::fixed("\u{fffd}+"));
    let escaped = NUMBER.replace_all(&regex::escape(prompt), r"\d+");
    let pattern = match UNREADABLE.replace_all(&escaped, ".+") {
        pattern if pattern.is_empty() => "^$".into(),
        pattern => pattern,
    };
    let pattern = toml::Value::String(pattern);
    format!("[[rule]]\nprompt = {pattern}\nreply = \"{reply}\"  # a guess; \"\" is Enter alone")
}

/// The first thing on the sheet that the program has not yet been told.
fn likely_reply(talk: &Talk) -> &'static str {
    let untold = |values: &[Value]| values.iter().all(|v| talk.values.times_typed(v) == 0);
    let unnamed = untold(&[Value::Name, Value::File]);
    let setting_up = talk.steps.opened() == 0;
    match talk.script.builds() {
        true if untold(&[Value::Rows, Value::Cols]) => "{rows} x {cols}",
        true if unnamed && (setting_up || talk.finished) => "{name}",
        true => "{row}{col} {dir} {word}",
        false if unnamed && setting_up => "{file}",
        false if untold(&[Value::Players]) && setting_up => "{players}",
        false => "{row}{col}",
    }
}
