//! The builder's main loop: takes instructions, shows the board, and saves it at the end.

use super::dictionary::Dictionary;
use super::editor::{Change, Editor};
use super::placing::{FEWEST_TILES, unfinished};
use super::saving::Destination;
use super::{NAME, summary};
use crate::programs::scrabble::console::{Console, Failure};
use crate::programs::scrabble::text::{counted, joined, shown};
use crate::programs::scrabble::view::{self, FAINT, GOOD, Mark, STRONG, WARNING, styled};
use crate::programs::scrabble::{Contact, Direction, Files, Square, Word, board_file};

const COMMANDS: [&str; 6] = [
    "Ca H MUSIC   place a word across",
    "Ab V FRUIT   place a word down",
    "remove Ca H  take a word off",
    "undo         take back a change",
    "show         draw the board",
    "done         save and leave",
];

enum Command {
    Place(Word),
    Remove(Square, Direction),
    Undo,
    Show,
    Help,
    Done,
}

impl Command {
    fn parse(line: &str) -> Result<Self, Failure> {
        let parts: Vec<&str> = line.split_whitespace().collect();
        let name = parts.first().map(|name| name.to_ascii_lowercase());
        Ok(match (name.as_deref(), &parts[..]) {
            (Some("undo"), [_]) => Self::Undo,
            (Some("show"), [_]) => Self::Show,
            (Some("help" | "?"), [_]) => Self::Help,
            (Some("done" | "quit" | "exit"), [_]) => Self::Done,
            (Some("remove"), [_, start, direction]) => {
                Self::Remove(start.parse()?, direction.parse()?)
            }
            (Some("remove"), _) => {
                return Err(
                    "give the word's first square and direction, such as remove Ca H".into(),
                );
            }
            _ => Self::Place(line.parse()?),
        })
    }
}

pub struct Dialogue<'a, 'streams> {
    pub console: &'a mut Console<'streams>,
    pub files: &'a mut dyn Files,
    pub dictionary: Dictionary,
    pub editor: Editor,
    pub destination: Destination,
}

impl Dialogue<'_, '_> {
    pub fn run(mut self) -> Result<(), Failure> {
        if self.console.has_colour() {
            self.draw(None);
        } else {
            self.console
                .say("Type help for the commands. The board is saved at the end of input.");
        }
        while let Some(command) =
            (self.console).ask_until("Instruction (such as Ca H MUSIC)", Command::parse)
        {
            let contacts = self.editor.board().contacts();
            let change = match command {
                Command::Place(word) => (self.editor.place(word, &self.dictionary))
                    .map_err(|refusal| refusal.to_string()),
                Command::Remove(start, direction) => (self.editor.remove(start, direction))
                    .ok_or_else(|| format!("no word starts at {start} {direction}")),
                Command::Undo => (self.editor.undo()).ok_or("there is nothing to undo".to_owned()),
                Command::Show => {
                    self.draw(None);
                    continue;
                }
                Command::Help => {
                    self.console.say(COMMANDS.join("\n"));
                    continue;
                }
                Command::Done => break,
            };
            match change {
                Ok(change) => self.announce(&change, &contacts),
                Err(reason) => self.console.refuse(reason),
            }
        }
        self.finish()
    }

    fn announce(&mut self, change: &Change, earlier_contacts: &[Contact]) {
        let (verb, word) = match change {
            Change::Placed(_, word) => ("Placed", word),
            Change::Removed(_, word) => ("Removed", word),
        };
        let tiles = counted(self.editor.board().tiles().len(), "tile");
        self.console
            .say(format_args!("{verb} {word}. The board has {tiles}."));
        let board = self.editor.board();
        for contact @ Contact(one, other) in board.contacts() {
            if !earlier_contacts.contains(&contact) {
                let words = |square| joined(board.words_through(square).map(Word::text), "/");
                let (first, second) = (words(one), words(other));
                let notice = format!(
                    "Notice: {first} touches {second}. Saving needs a word through {one} and {other}."
                );
                self.console.say_in(WARNING, notice);
            }
        }
        if self.console.is_terminal() {
            self.keep_draft();
            self.draw(matches!(change, Change::Placed(..)).then_some(word));
        }
    }

    /// At a terminal the draft is saved after every change, so that Ctrl-C loses nothing.
    fn keep_draft(&mut self) {
        match self.destination.save_draft(self.files, self.editor.board()) {
            Ok(None) => {}
            Ok(Some(backup)) => {
                let backup = shown(&backup);
                self.console
                    .say(format_args!("Kept the old draft as {backup}."));
            }
            Err(error) => self
                .console
                .say_in(WARNING, format_args!("Notice: {error}.")),
        }
    }

    fn draw(&mut self, new_word: Option<&Word>) {
        let board = self.editor.board();
        if !self.console.has_colour() {
            return self.console.draw(view::plain(board, |_| Mark::None));
        }
        let contacts = board.contacts();
        let mark = |square| {
            if (contacts.iter()).any(|contact| [contact.0, contact.1].contains(&square)) {
                Mark::Warning
            } else if new_word.is_some_and(|word| word.contains(square)) {
                Mark::Good
            } else {
                Mark::None
            }
        };
        let missing = FEWEST_TILES.saturating_sub(board.tiles().len());
        let status = match contacts.first() {
            Some(contact) => styled(WARNING, format_args!("{contact}: cross them")),
            None if missing > 0 => format!("Needs {}", counted(missing, "more tile")),
            None => styled(GOOD, "Ready to save"),
        };
        let name = self.destination.board.file_name().unwrap_or_default();
        let mut panel = vec![
            styled(STRONG, shown(name.as_ref())),
            summary(board),
            status,
            String::new(),
        ];
        panel.extend(COMMANDS.map(|command| styled(FAINT, command)));
        self.console.draw(view::coloured(board, mark, &panel));
    }

    fn finish(mut self) -> Result<(), Failure> {
        let board = self.editor.board();
        if board.words().is_empty() {
            self.destination.discard_draft(self.files);
            return Err("the board has no words, so nothing was saved".into());
        }
        let reasons = unfinished(board);
        let written = if reasons.is_empty() {
            self.destination.save(self.files, board)
        } else {
            self.destination.save_draft(self.files, board)
        };
        match written {
            Ok(None) => {}
            Ok(Some(backup)) => {
                self.console
                    .say(format_args!("Kept the old file as {}.", shown(&backup)));
            }
            // The board's lines go in the error, so that they are seen even when stdout is closed.
            Err(error) => {
                let instructions = board_file::instructions(board);
                let advice = "To keep the board, copy these lines into a file:";
                return Err(format!("{error}. {advice}\n{}", instructions.trim_end()).into());
            }
        }
        if reasons.is_empty() {
            let name = shown(&self.destination.board);
            self.console
                .say_in(GOOD, format_args!("Saved {name}: {}.", summary(board)));
            return Ok(());
        }
        let draft = shown(&self.destination.draft);
        let argument = shlex::try_quote(&draft)?;
        self.console.say(format_args!(
            "Kept a draft. Go on with: {NAME} --edit {argument}"
        ));
        Err(format!("the board is not saved: {}", joined(reasons, "; ")).into())
    }
}
