//! Draws boards, and words that lie on them or only just fail to.

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::game::Game;
use crate::hunt::generator::Random;

pub fn letter(random: &mut Random) -> u8 {
    random.random_range(b'a'..=b'z')
}

pub fn letters(random: &mut Random, length: usize) -> Vec<u8> {
    (0..length).map(|_| letter(random)).collect()
}

/// The 26 letters in a random order.
pub fn alphabet(random: &mut Random) -> Vec<u8> {
    let mut alphabet: Vec<u8> = (b'a'..=b'z').collect();
    alphabet.shuffle(random);
    alphabet
}

/// A board drawn from `variety` different letters. The fewer, the more paths a word has.
pub fn board(random: &mut Random, rows: usize, columns: usize, variety: usize) -> Game {
    let alphabet = alphabet(random);
    Game {
        columns,
        squares: (0..rows * columns)
            .map(|_| alphabet[random.random_range(0..variety)])
            .collect(),
        ..Game::default()
    }
}

/// Turns up to `most` squares into blanks, and at least one.
pub fn add_blanks(random: &mut Random, game: &mut Game, most: usize) {
    for _ in 0..random.random_range(1..=most) {
        let square = random.random_range(0..game.squares.len());
        game.squares[square] = b'_';
    }
}

/// How a walk moves. All but the first two break a rule that a program might not enforce.
#[derive(Clone, Copy, PartialEq)]
pub enum Gait {
    Fresh,
    Revisiting,
    Staying,
    Jumping,
    /// Off one edge and on at the opposite one.
    Wrapping,
    /// Off the end of a row and on at the start of another, as in a flat array.
    Spilling,
}

impl Gait {
    fn moves(self, game: &Game, square: usize) -> Vec<usize> {
        let (rows, columns) = (game.rows() as isize, game.columns as isize);
        let (row, column) = (square as isize / columns, square as isize % columns);
        let reach = if self == Self::Jumping { 2 } else { 1 };
        let mut moves = Vec::new();
        for r in row - reach..=row + reach {
            for c in column - reach..=column + reach {
                let to = match self {
                    Self::Wrapping => r.rem_euclid(rows) * columns + c.rem_euclid(columns),
                    _ if self == Self::Spilling || (0..columns).contains(&c) => r * columns + c,
                    _ => continue,
                };
                let moved = to != square as isize || self == Self::Staying;
                if moved && (0..rows * columns).contains(&to) {
                    moves.push(to as usize);
                }
            }
        }
        moves
    }
}

/// The letters along a random walk of at most `length` squares.
pub fn walk(random: &mut Random, game: &Game, gait: Gait, length: usize) -> Vec<u8> {
    let row = coordinate(random, game.rows());
    let mut path = vec![row * game.columns + coordinate(random, game.columns)];
    while path.len() < length {
        let mut moves = gait.moves(game, path[path.len() - 1]);
        moves.retain(|square| gait != Gait::Fresh || !path.contains(square));
        let Some(&next) = moves.choose(random) else {
            break;
        };
        path.push(next);
    }
    let spell = |square: usize| match game.squares[square] {
        b'_' => letter(random),
        letter => letter,
    };
    path.into_iter().map(spell).collect()
}

/// Half the time an edge, where most faults are.
fn coordinate(random: &mut Random, size: usize) -> usize {
    match random.random_range(0..4) {
        0 => 0,
        1 => size - 1,
        _ => random.random_range(0..size),
    }
}

/// Adds `count` words of up to `longest` letters: Boggle words, near misses, and their kin.
pub fn plant(random: &mut Random, game: &mut Game, count: usize, longest: usize) {
    for _ in 0..count {
        let gait = match random.random_range(0..12) {
            0 => Gait::Staying,
            1 => Gait::Jumping,
            2 => Gait::Wrapping,
            3 => Gait::Spilling,
            4..8 => Gait::Revisiting,
            _ => Gait::Fresh,
        };
        let length = random.random_range(1..=longest);
        let mut word = walk(random, game, gait, length);
        let at = random.random_range(0..word.len());
        match random.random_range(0..8) {
            0 => word[at] = letter(random),
            1 => game.lines.push(word[..=at].to_vec()),
            2 => game.lines.push([&word[..at], &[letter(random)]].concat()),
            _ => {}
        }
        game.lines.push(word);
    }
    game.lines.sort();
    game.lines.dedup();
    game.lines.shuffle(random);
}
