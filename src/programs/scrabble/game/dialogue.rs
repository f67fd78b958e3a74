//! The game's main loop: shows the table, takes each player's action, and names the winner.

use std::collections::BTreeSet;

use super::rules::{Duty, Game};
use super::{INPUT_ENDED, bot};
use crate::programs::scrabble::Square;
use crate::programs::scrabble::console::{Console, Failure};
use crate::programs::scrabble::text::{counted, joined, quoted};
use crate::programs::scrabble::view::{self, FAINT, GOOD, Mark, STRONG, styled};

const COMMANDS: [&str; 3] = [
    "Ak    cover row A, column k",
    "hint  list the legal moves",
    "quit  leave the game",
];
const RULES: &str = "Cover each word's letters in order, two tiles a turn.\n\
                     Whoever completes a word earns a chip.";

pub struct Dialogue<'a, 'streams> {
    pub console: &'a mut Console<'streams>,
    pub game: Game,
    /// How many of the players are people. They come first.
    pub humans: usize,
    pub seed: u64,
    /// The squares covered since a person last began a turn, for the next one to catch up on.
    pub recent: Vec<Square>,
}

fn name(player: usize) -> String {
    format!("Player {}", player + 1)
}

impl Dialogue<'_, '_> {
    pub fn run(mut self) -> Result<(), Failure> {
        self.console.say(RULES);
        if !self.console.has_colour() {
            self.console
                .say("Type hint for the legal moves, or quit to leave.");
        }
        while let Some(duty) = self.game.duty() {
            self.console.check_output()?;
            if self.game.current() < self.humans && duty != Duty::Pass {
                self.draw(&BTreeSet::new());
                self.ask_for_action(duty)?;
            } else {
                if self.console.has_colour() {
                    self.draw(&BTreeSet::new());
                    self.console.pause();
                }
                self.act_unasked(duty)?;
            }
        }
        // The leaderboard needs the room.
        self.console.keep_messages(1);
        self.draw(&BTreeSet::new());
        self.announce_result();
        Ok(())
    }

    /// Asks until the current player has done something legal.
    fn ask_for_action(&mut self, duty: Duty) -> Result<(), Failure> {
        let player = name(self.game.current());
        let question = match duty {
            Duty::Exchange(count) => {
                self.console.say(format_args!(
                    "{player} has no tile to play, and must exchange."
                ));
                let count = if count == 1 { "one" } else { "two" };
                format!("{player}, letters to exchange ({count})")
            }
            _ => format!("{player}, square to cover (such as Ak)"),
        };
        loop {
            let answer = self.console.ask(&question).ok_or(INPUT_ENDED)?;
            match answer.to_ascii_lowercase().as_str() {
                "hint" => self.hint(duty),
                "help" | "?" => self
                    .console
                    .say(format_args!("{RULES}\n{}", COMMANDS.join("\n"))),
                "quit" | "exit" => return Err(format!("{player} left before the end").into()),
                _ => match self.act_on(duty, &answer) {
                    Ok(()) => return Ok(()),
                    Err(reason) => self.console.refuse(reason),
                },
            }
            self.console.check_output()?;
        }
    }

    fn act_on(&mut self, duty: Duty, answer: &str) -> Result<(), Failure> {
        if duty == Duty::Cover {
            return self.cover(answer.parse()?);
        }
        let tiles = answer.to_ascii_uppercase().replace([' ', '\t', ','], "");
        if !tiles.bytes().all(|tile| tile.is_ascii_uppercase()) {
            return Err(format!("{} is not a list of letters", quoted(answer)).into());
        }
        self.exchange(&tiles.chars().collect::<Vec<char>>())
    }

    /// A computer's action, or anyone's pass.
    fn act_unasked(&mut self, duty: Duty) -> Result<(), Failure> {
        if let Some(square) = bot::choose_square(&self.game) {
            return self.cover(square);
        }
        if let Duty::Exchange(count) = duty {
            return self.exchange(&bot::choose_exchange(&self.game, count));
        }
        let player = name(self.game.current());
        self.game.pass()?;
        self.console
            .say(format_args!("{player} has no tile to play, and passes."));
        Ok(())
    }

    fn cover(&mut self, square: Square) -> Result<(), Failure> {
        let player = name(self.game.current());
        // With no people, each round is a fresh start.
        let is_fresh_start = !self.game.is_mid_turn() && self.game.current() < self.humans.max(1);
        let play = self.game.cover(square)?;
        if is_fresh_start {
            self.recent.clear();
        }
        self.recent.push(square);
        let mut message = format!("{player} covers {square} with {}", play.letter);
        if !play.completed.is_empty() {
            let words = joined(play.completed.iter().map(|word| word.text()), " and ");
            let chips = counted(play.completed.len(), "chip");
            message += &format!(", completes {words} for {chips}");
        }
        if !play.drawn.is_empty() {
            message += &format!(", then draws {}", joined(play.drawn, " "));
        }
        message.push('.');
        if play.completed.is_empty() {
            self.console.say(message);
        } else {
            self.console.say_in(GOOD, message);
        }
        Ok(())
    }

    fn exchange(&mut self, tiles: &[char]) -> Result<(), Failure> {
        let player = name(self.game.current());
        let (old, new) = (joined(tiles, " "), joined(self.game.exchange(tiles)?, " "));
        self.console
            .say(format_args!("{player} exchanges {old} for {new}."));
        Ok(())
    }

    fn hint(&mut self, duty: Duty) {
        let moves = self.game.legal_moves();
        if let Duty::Exchange(count) = duty {
            let tiles = joined(bot::choose_exchange(&self.game, count), " ");
            self.console.say(format_args!(
                "Legal moves: none. You could exchange {tiles}."
            ));
        } else {
            self.console
                .say(format_args!("Legal moves: {}", joined(&moves, " ")));
        }
        if self.console.has_colour() {
            self.draw(&moves);
        }
    }

    fn draw(&mut self, hinted: &BTreeSet<Square>) {
        let game = &self.game;
        let mark = |square| {
            if self.recent.contains(&square) {
                Mark::JustCovered
            } else if game.is_covered(square) {
                Mark::Covered
            } else if hinted.contains(&square) {
                Mark::Good
            } else {
                Mark::None
            }
        };
        let lines = if self.console.has_colour() {
            view::coloured(game.board(), mark, &self.panel())
        } else {
            [view::plain(game.board(), mark), self.plain_status()].concat()
        };
        self.console.draw(lines);
    }

    fn plain_status(&self) -> Vec<String> {
        if self.game.duty().is_none() {
            return Vec::new();
        }
        let players = self.game.players().iter().enumerate();
        let chips = players.map(|(index, player)| format!("{} has {}", name(index), player.chips));
        vec![
            format!("Chips: {}", joined(chips, ", ")),
            format!("Pool: {}", counted(self.game.pool().len(), "tile")),
            format!("Hand: {}", joined(self.game.hand(), " ")),
        ]
    }

    /// Every player's chips and hand, which lies face up in this game.
    fn panel(&self) -> Vec<String> {
        let game = &self.game;
        let mut panel = Vec::new();
        for (index, player) in game.players().iter().enumerate() {
            let kind = if index < self.humans { "   " } else { "bot" };
            let (name, hand, chips) = (name(index), joined(&player.hand, " "), player.chips);
            let line = format!("{name} {kind} {hand:13} {chips:3}");
            panel.push(if index == game.current() && game.duty().is_some() {
                styled(STRONG, format_args!("> {line}"))
            } else {
                format!("  {line}")
            });
        }
        let heading = styled(FAINT, format_args!("{:15}{:12}chips", "", "hand"));
        panel.insert(0, heading);
        panel.push(String::new());
        let step = match game.duty() {
            Some(Duty::Cover) if game.is_mid_turn() => "Second tile of the turn",
            Some(Duty::Cover) => "First tile of the turn",
            Some(_) => "No tile to play",
            None => "Game over",
        };
        panel.push(format!("  {step}"));
        panel.push(format!(
            "  {} in the pool",
            counted(game.pool().len(), "tile")
        ));
        panel.push(String::new());
        panel.extend(COMMANDS.map(|command| styled(FAINT, format_args!("  {command}"))));
        panel.push(styled(FAINT, format_args!("  seed  {}", self.seed)));
        panel
    }

    fn announce_result(&mut self) {
        let game = &self.game;
        let mut order: Vec<usize> = (0..game.players().len()).collect();
        order.sort_by_key(|&player| game.rank(player));
        self.console.say("\nLeaderboard");
        for &player in &order {
            let chips = counted(game.players()[player].chips, "chip");
            self.console.say(format_args!(
                "{}. {}: {chips}",
                game.rank(player),
                name(player)
            ));
        }
        order.retain(|&player| game.rank(player) == 1);
        let title = if order.len() == 1 { "Winner" } else { "Tie" };
        let winners = joined(order.into_iter().map(name), ", ");
        self.console
            .say_in(GOOD, format_args!("{title}: {winners}"));
    }
}
