//! What was printed and typed in one run.

use std::ops::Range;

use super::screen::has_words;
use crate::sandbox::Reply;

/// What a Windows user presses to end the input.
const CTRL_Z: &str = "\u{1a}";
/// A drawing of more lines than this is left out.
const SHORT_DRAWING: usize = 6;
/// The most that is kept of a flood of output.
pub const LONGEST_SCREEN: usize = 1 << 17;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Typed {
    Line(String),
    /// Without Enter.
    Key(String),
    EndOfInput,
    /// The program ended, or we stopped it.
    Nothing,
}

impl Typed {
    pub fn enter() -> Typed {
        Typed::Line(String::new())
    }

    pub fn ends_input(&self) -> bool {
        match self {
            Typed::Line(text) => text == CTRL_Z,
            other => *other == Typed::EndOfInput,
        }
    }

    pub fn reply(&self) -> Reply {
        match self {
            Typed::Line(text) => Reply::Type(format!("{text}\n").into()),
            Typed::Key(text) => Reply::Type(text.clone().into()),
            Typed::EndOfInput => Reply::EndInput,
            Typed::Nothing => Reply::Stop,
        }
    }

    pub fn marked(&self) -> String {
        match self {
            Typed::Line(text) if text.is_empty() => "«Enter»\n".into(),
            Typed::Line(text) if text == CTRL_Z => "«Ctrl-Z»\n".into(),
            Typed::Line(text) | Typed::Key(text) => format!("«{}»\n", text.replace('\n', "» «")),
            Typed::EndOfInput => "«end of input»\n".into(),
            Typed::Nothing => String::new(),
        }
    }
}

/// Each screen, and the answer to it.
#[derive(Default)]
pub struct Transcript(Vec<(String, Typed)>);

impl Transcript {
    pub fn push(&mut self, printed: String, typed: Typed) {
        self.0.push((printed, typed));
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn last_typed(&self) -> Option<&Typed> {
        self.0.last().map(|(_, typed)| typed)
    }

    pub fn ended_input(&self) -> bool {
        self.0.iter().any(|(_, typed)| typed.ends_input())
    }

    /// The text of some of the screens, each starting on a line of its own.
    pub fn printed(&self, screens: Range<usize>) -> String {
        let screens = self.0.get(screens).unwrap_or_default().iter();
        screens.flat_map(|(text, _)| [text, "\n"]).collect()
    }

    /// A screen's text, and the answer to it.
    pub fn get(&self, screen: usize) -> Option<&(String, Typed)> {
        self.0.get(screen)
    }

    /// For a person to read. A board that is drawn after every answer would bury the talk.
    pub fn render(&self) -> String {
        self.render_until(self.len())
    }

    /// [`render`](Self::render), up to where the program waits at this screen.
    pub fn render_until(&self, screen: usize) -> String {
        let answered = self.0.iter().take(screen);
        let mut all: String = answered
            .map(|(text, typed)| format!("{text}{}", typed.marked()))
            .collect();
        all.extend(self.get(screen).map(|(text, _)| text.as_str()));
        let lines = all.lines().map(str::trim_end).filter(|l| !l.is_empty());
        let lines: Vec<&str> = lines.collect();
        let is_drawn = |line: &str| !has_words(line) && !line.contains('«');
        let runs = lines.chunk_by(|a, b| is_drawn(a) && is_drawn(b));
        runs.map(|run| match run.len() {
            ..=SHORT_DRAWING => run.join("\n") + "\n",
            lines => format!("[a drawing of {lines} lines]\n"),
        })
        .collect()
    }
}
