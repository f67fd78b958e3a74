//! The computer player. It is greedy, and looks no further than its own turn.

use std::cmp::Reverse;

use super::rules::Game;
use crate::programs::scrabble::Square;

/// The move that earns the most chips in this turn, and of those, plays the most tiles.
pub fn choose_square(game: &Game) -> Option<Square> {
    let moves = game.legal_moves().into_iter();
    moves.min_by_key(|&square| Reverse(best_turn(game, square)))
}

/// The chips and tiles of the best turn that goes on with `square`.
fn best_turn(game: &Game, square: Square) -> (usize, usize) {
    let mut game = game.clone();
    let chips = game.cover(square).map_or(0, |play| play.completed.len());
    if !game.is_mid_turn() {
        return (chips, 1);
    }
    let second_chips = game.legal_moves().into_iter().map(|second| {
        let words = game.board().words_through(second);
        words
            .filter(|word| game.uncovered(word).count() == 1)
            .count()
    });
    (chips + second_chips.max().unwrap_or(0), 2)
}

/// The `count` tiles that have the longest to wait for a word to reach their letter.
pub fn choose_exchange(game: &Game, count: usize) -> Vec<char> {
    let wait = |tile: char| {
        let words = game.board().words().iter();
        words
            .filter_map(|word| game.uncovered(word).position(|(_, letter)| letter == tile))
            .min()
    };
    let mut tiles = game.hand().to_vec();
    tiles.sort_by_key(|&tile| Reverse(wait(tile)));
    tiles.truncate(count);
    tiles
}
