//! `board-builder`: its arguments, its opening questions and `--check`.

mod dialogue;
mod dictionary;
mod editor;
mod placing;
mod saving;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Parser;

use self::dialogue::Dialogue;
pub use self::dictionary::Dictionary;
pub use self::editor::{Change, Editor};
pub use self::placing::{Refusal, Unfinished, unfinished};
use self::saving::Destination;
use super::console::{Console, Failure};
use super::text::{counted, shown};
use super::{Board, Files, Size, board_file};

const NAME: &str = "board-builder";
/// The fewest rows and columns of a new board.
const SMALLEST_SIDE: u8 = 5;

/// Builds a board for Scrabble Junior.
///
/// Asks for a size and a name, takes instructions such as `Ca H MUSIC` until the input ends, and
/// saves NAME.txt. A board that cannot be played yet goes to NAME.draft.
#[derive(Parser)]
#[command(name = NAME, version)]
struct Options {
    /// The allowed words, one a line [default: WORDS.txt if it is here, or built-in English]
    #[arg(long, value_name = "FILE")]
    dictionary: Option<PathBuf>,
    /// Go on with a saved board or a draft
    #[arg(long, value_name = "FILE")]
    edit: Option<PathBuf>,
    /// List the rules that a board file breaks, and change nothing
    #[arg(long, value_name = "FILE", conflicts_with = "edit")]
    check: Option<PathBuf>,
}

/// The whole program, from its arguments to its exit status.
pub fn run(args: &[OsString], console: &mut Console, files: &mut dyn Files) -> u8 {
    console.run(NAME, args, |options: Options, console| {
        let dictionary = Dictionary::find(files, options.dictionary)?;
        if let Some(name) = options.check {
            return check(console, files, &dictionary, &name);
        }
        let (board, destination) = match options.edit {
            Some(name) => open(console, files, &name)?,
            None => start(console, files, &dictionary)
                .ok_or("the input ended before the board had a size and a name")?,
        };
        Dialogue {
            console,
            files,
            dictionary,
            editor: Editor::new(board),
            destination,
        }
        .run()
    })
}

fn start(
    console: &mut Console,
    files: &dyn Files,
    dictionary: &Dictionary,
) -> Option<(Board, Destination)> {
    let size = console.ask_until("Board size (rows x columns, such as 15 x 15)", |answer| {
        Size::parse(answer, SMALLEST_SIDE)
    })?;
    let destination = console.ask_until("File name", |answer| {
        Destination::named(answer, files, dictionary)
    })?;
    if files.is_file(&destination.board) {
        let name = shown(&destination.board);
        console.say(format_args!(
            "Notice: {name} exists. Saving will keep it as {name}.bak."
        ));
    }
    if files.is_file(&destination.draft) {
        let name = shown(&destination.draft);
        console.say(format_args!(
            "Notice: {name} is an earlier draft, which --edit can open."
        ));
    }
    Some((Board::new(size), destination))
}

fn open(
    console: &mut Console,
    files: &dyn Files,
    name: &Path,
) -> Result<(Board, Destination), Failure> {
    let path = board_file::locate(files, name);
    let board = board_file::load(files, &path)?;
    console.say(format_args!(
        "Opened {}: {}.",
        shown(&path),
        summary(&board)
    ));
    Ok((board, Destination::of_file(&path)))
}

fn check(
    console: &mut Console,
    files: &dyn Files,
    dictionary: &Dictionary,
    name: &Path,
) -> Result<(), Failure> {
    let path = board_file::locate(files, name);
    let board = board_file::load(files, &path)?;
    let broken = placing::broken_rules(&board, dictionary);
    for rule in &broken {
        console.say(format_args!("{rule}."));
    }
    if !broken.is_empty() {
        return Err(format!("{} has {}", shown(&path), counted(broken.len(), "problem")).into());
    }
    console.say(format_args!(
        "{} follows every rule: {}.",
        shown(&path),
        summary(&board)
    ));
    Ok(())
}

/// `15 x 15, 28 words, 101 tiles`.
fn summary(board: &Board) -> String {
    let words = counted(board.words().len(), "word");
    let tiles = counted(board.tiles().len(), "tile");
    format!("{}, {words}, {tiles}", board.size())
}
