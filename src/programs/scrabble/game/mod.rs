//! `scrabble-junior`: its arguments and its opening questions.

pub mod bot;
mod dialogue;
mod pool;
mod rules;

use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use clap::builder::RangedU64ValueParser;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

use self::dialogue::Dialogue;
pub use self::rules::{
    CannotStart, Duty, FEWEST_PLAYERS, Game, HAND_SIZE, Illegal, MOST_PLAYERS, Play, Player,
};
use super::board_file::{self, LoadError};
use super::console::{Console, Failure};
use super::text::{quoted, shown};
use super::{Board, Files};

const NAME: &str = "scrabble-junior";
const INPUT_ENDED: &str = "the input ended before the game did";

/// Plays Scrabble Junior.
///
/// Cover the letters of each word in order, two tiles a turn, and earn a chip for each word that
/// you complete. Type a move as its row and column, such as `Ak`, or `hint` to list the moves.
#[derive(Parser)]
#[command(name = NAME, version)]
struct Options {
    /// A board file from board-builder; .txt is optional [default: ask]
    board: Option<PathBuf>,
    /// How many play, from 2 to 4, computers included [default: ask]
    #[arg(long, value_name = "N", value_parser = players_from(FEWEST_PLAYERS))]
    players: Option<usize>,
    /// Make the last N players computers
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = players_from(0))]
    bots: usize,
    /// Fix every draw, to play the same game again [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

fn players_from(fewest: usize) -> RangedU64ValueParser<usize> {
    (fewest as u64..=MOST_PLAYERS as u64).into()
}

/// The whole program, from its arguments to its exit status.
pub fn run(args: &[OsString], console: &mut Console, files: &mut dyn Files) -> u8 {
    console.run(NAME, args, |options: Options, console| {
        let Options { players, bots, .. } = options;
        if players.is_some_and(|players| players < bots) {
            let message = "--bots cannot be more than --players, which counts the computers too";
            return Err(Options::command()
                .error(ErrorKind::ArgumentConflict, message)
                .into());
        }
        let (path, board) = match &options.board {
            Some(name) => open(files, name)?,
            None => ask_for_board(console, files)?,
        };
        // Without this, no answer to the next question could be right.
        Game::check_players(&board, players.unwrap_or(bots.max(FEWEST_PLAYERS)))
            .map_err(|reason| format!("cannot play {}: {reason}", shown(&path)))?;
        let players = match players {
            Some(players) => players,
            None => ask_for_players(console, &board, bots).ok_or(INPUT_ENDED)?,
        };
        // Six digits are easy to type again.
        let seed = (options.seed).unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000);
        Dialogue {
            console,
            game: Game::new(board, players, seed)?,
            humans: players - bots,
            seed,
            recent: Vec::new(),
        }
        .run()
    })
}

fn open(files: &dyn Files, name: &Path) -> Result<(PathBuf, Board), LoadError> {
    let path = board_file::locate(files, name);
    board_file::load(files, &path).map(|board| (path, board))
}

/// A missing file is asked for again, as its name may be mistyped. A broken file is an error.
fn ask_for_board(console: &mut Console, files: &dyn Files) -> Result<(PathBuf, Board), Failure> {
    let opened = console.ask_until("Board file", |name| match open(files, Path::new(name)) {
        Err(mistyped @ (LoadError::Missing(_) | LoadError::Unreadable(..))) => Err(mistyped),
        read => Ok(read),
    });
    Ok(opened.ok_or(INPUT_ENDED)??)
}

fn ask_for_players(console: &mut Console, board: &Board, bots: usize) -> Option<usize> {
    let question = format!("Number of players ({FEWEST_PLAYERS} to {MOST_PLAYERS})");
    console.ask_until(&question, |answer| -> Result<usize, Failure> {
        let players = answer.parse().map_err(|_| {
            format!(
                "{} is not a number from {FEWEST_PLAYERS} to {MOST_PLAYERS}",
                quoted(answer)
            )
        })?;
        Game::check_players(board, players)?;
        if players < bots {
            return Err(format!("the {bots} computers count as players too").into());
        }
        Ok(players)
    })
}
