//! The official rules of play, as a state that only legal actions can change.

use std::collections::BTreeSet;

use thiserror::Error;

use super::pool::Pool;
use crate::programs::scrabble::text::{counted, joined};
use crate::programs::scrabble::{Board, Size, Square, Word};

pub const FEWEST_PLAYERS: usize = 2;
pub const MOST_PLAYERS: usize = 4;
pub const HAND_SIZE: usize = 7;
/// How many tiles a turn plays or exchanges, when it can.
const TILES_A_TURN: usize = 2;

#[derive(Clone, Debug)]
pub struct Game {
    board: Board,
    covered: BTreeSet<Square>,
    pool: Pool,
    players: Vec<Player>,
    current: usize,
    /// How many tiles the current player has played in this turn.
    played: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Player {
    /// In alphabetical order.
    pub hand: Vec<char>,
    pub chips: usize,
}

/// What the current player must do. The rules never leave a choice between these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duty {
    Cover,
    /// Exchange this many tiles.
    Exchange(usize),
    Pass,
}

/// What came of covering a square.
#[derive(Debug, PartialEq, Eq)]
pub struct Play {
    pub letter: char,
    pub completed: Vec<Word>,
    /// The tiles drawn, if that ended the turn.
    pub drawn: Vec<char>,
}

#[derive(Debug, Error, PartialEq, Eq)]
pub enum CannotStart {
    #[error("the game is for {FEWEST_PLAYERS} to {MOST_PLAYERS} players")]
    Players,
    #[error("{players} players need {} tiles, and the board has {tiles}", .players * HAND_SIZE)]
    TooFewTiles { players: usize, tiles: usize },
}

/// Why an action is not allowed.
#[derive(Debug, Error, PartialEq, Eq)]
pub enum Illegal {
    #[error("{0} is outside the board, which runs from Aa to {last}", last = .1.last_square())]
    Outside(Square, Size),
    #[error("{0} is already covered")]
    Covered(Square),
    #[error("{0} has no letter")]
    Empty(Square),
    #[error("{square} is not the next letter of a word: {}", joined(.next.iter().map(|(word, next)| format!("{word} goes on at {next}")), ", and "))]
    OutOfOrder {
        square: Square,
        /// Each word through the square, with its first uncovered square.
        next: Vec<(String, Square)>,
    },
    #[error("{square} needs the tile {letter}, which is not in your hand")]
    NotInHand { square: Square, letter: char },
    #[error("you must exchange {}", counted(*.0, "tile"))]
    ExchangeCount(usize),
    #[error("your hand does not hold {}", joined(.0, " and "))]
    NotHeld(Vec<char>),
    #[error("the rules do not allow that now")]
    NotNow,
}

impl Game {
    /// Whether that many can play on the board.
    pub fn check_players(board: &Board, players: usize) -> Result<(), CannotStart> {
        let tiles = board.tiles().len();
        if !(FEWEST_PLAYERS..=MOST_PLAYERS).contains(&players) {
            Err(CannotStart::Players)
        } else if tiles < players * HAND_SIZE {
            Err(CannotStart::TooFewTiles { players, tiles })
        } else {
            Ok(())
        }
    }

    pub fn new(board: Board, players: usize, seed: u64) -> Result<Self, CannotStart> {
        Self::check_players(&board, players)?;
        let mut pool = Pool::new(board.tiles().collect(), seed);
        let mut players = vec![Player::default(); players];
        for player in &mut players {
            player.take(&pool.draw(HAND_SIZE));
        }
        Ok(Self {
            board,
            covered: BTreeSet::new(),
            pool,
            players,
            current: 0,
            played: 0,
        })
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    pub fn is_covered(&self, square: Square) -> bool {
        self.covered.contains(&square)
    }

    pub fn pool(&self) -> &[char] {
        self.pool.tiles()
    }

    pub fn players(&self) -> &[Player] {
        &self.players
    }

    /// Whose turn it is, counted from 0.
    pub fn current(&self) -> usize {
        self.current
    }

    /// Whether the current player has played a tile and owes another.
    pub fn is_mid_turn(&self) -> bool {
        self.played > 0
    }

    pub fn hand(&self) -> &[char] {
        &self.players[self.current].hand
    }

    /// What must happen next, or `None` once every square is covered.
    pub fn duty(&self) -> Option<Duty> {
        if self.covered.len() == self.board.tiles().len() {
            None
        } else if !self.legal_moves().is_empty() {
            Some(Duty::Cover)
        } else if self.pool().is_empty() {
            Some(Duty::Pass)
        } else {
            Some(Duty::Exchange(self.pool().len().min(TILES_A_TURN)))
        }
    }

    /// The letters of a word that are still to be covered, in order.
    pub(super) fn uncovered(&self, word: &Word) -> impl Iterator<Item = (Square, char)> {
        word.letters()
            .filter(|(square, _)| !self.is_covered(*square))
    }

    /// The squares that the current player can cover.
    pub fn legal_moves(&self) -> BTreeSet<Square> {
        let words = self.board.words().iter();
        words
            .filter_map(|word| self.uncovered(word).next())
            .filter(|(_, letter)| self.hand().contains(letter))
            .map(|(square, _)| square)
            .collect()
    }

    /// The sheet's checks, in the sheet's order. Gives the tile that the move needs.
    fn check_move(&self, square: Square) -> Result<char, Illegal> {
        if !self.board.size().contains(square) {
            return Err(Illegal::Outside(square, self.board.size()));
        }
        if self.is_covered(square) {
            return Err(Illegal::Covered(square));
        }
        let letter = self.board.letter(square).ok_or(Illegal::Empty(square))?;
        let next: Vec<(String, Square)> = (self.board.words_through(square))
            .filter_map(|word| Some((word.text().to_owned(), self.uncovered(word).next()?.0)))
            .collect();
        if next.iter().all(|(_, next)| *next != square) {
            return Err(Illegal::OutOfOrder { square, next });
        }
        if !self.hand().contains(&letter) {
            return Err(Illegal::NotInHand { square, letter });
        }
        Ok(letter)
    }

    /// Plays a tile. The turn ends after the second, or when there can be no second.
    pub fn cover(&mut self, square: Square) -> Result<Play, Illegal> {
        let letter = self.check_move(square)?;
        self.players[self.current].give_up(&[letter])?;
        self.covered.insert(square);
        self.played += 1;

        let completed: Vec<Word> = (self.board.words_through(square))
            .filter(|word| self.uncovered(word).next().is_none())
            .cloned()
            .collect();
        self.players[self.current].chips += completed.len();

        let mut drawn = Vec::new();
        if self.played == TILES_A_TURN || self.legal_moves().is_empty() {
            drawn = self.draw(self.played);
            self.end_turn();
        }
        Ok(Play {
            letter,
            completed,
            drawn,
        })
    }

    /// Swaps tiles with the pool, and gives the new ones.
    pub fn exchange(&mut self, tiles: &[char]) -> Result<Vec<char>, Illegal> {
        let Some(Duty::Exchange(count)) = self.duty() else {
            return Err(Illegal::NotNow);
        };
        if tiles.len() != count {
            return Err(Illegal::ExchangeCount(count));
        }
        self.players[self.current].give_up(tiles)?;
        // Drawing first means that nobody gets the same tiles back.
        let drawn = self.draw(count);
        self.pool.put_back(tiles);
        self.end_turn();
        Ok(drawn)
    }

    pub fn pass(&mut self) -> Result<(), Illegal> {
        if self.duty() != Some(Duty::Pass) {
            return Err(Illegal::NotNow);
        }
        self.end_turn();
        Ok(())
    }

    fn draw(&mut self, count: usize) -> Vec<char> {
        let drawn = self.pool.draw(count);
        self.players[self.current].take(&drawn);
        drawn
    }

    fn end_turn(&mut self) {
        self.played = 0;
        self.current = (self.current + 1) % self.players.len();
    }

    /// One more than the number of players with more chips, so that equals share a rank.
    pub fn rank(&self, player: usize) -> usize {
        let chips = self.players[player].chips;
        1 + self
            .players
            .iter()
            .filter(|other| other.chips > chips)
            .count()
    }
}

impl Player {
    fn take(&mut self, tiles: &[char]) {
        self.hand.extend(tiles);
        self.hand.sort_unstable();
    }

    /// Removes all of `tiles` from the hand, or none.
    fn give_up(&mut self, tiles: &[char]) -> Result<(), Illegal> {
        let mut kept = self.hand.clone();
        for tile in tiles {
            let index = kept.iter().position(|held| held == tile);
            kept.remove(index.ok_or_else(|| Illegal::NotHeld(tiles.to_vec()))?);
        }
        self.hand = kept;
        Ok(())
    }
}
