//! Small valid inputs, each recipe aimed at one kind of fault.

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::game::{Game, MAX_WORD};
use super::words::{self, Gait};
use crate::hunt::generator::{Input, Random};

/// Lower-case words on a small board.
pub fn letters(random: &mut Random) -> Input {
    finish(small(random, false))
}

pub fn blanks(random: &mut Random) -> Input {
    finish(small(random, true))
}

pub fn no_reuse(random: &mut Random) -> Input {
    flagged(random, false, true)
}

pub fn complement(random: &mut Random) -> Input {
    flagged(random, true, false)
}

pub fn both_flags(random: &mut Random) -> Input {
    flagged(random, true, true)
}

/// Capitals, repeated words, and lines to ignore.
pub fn untidy(random: &mut Random) -> Input {
    let blanks = random.random_bool(0.3);
    let mut game = small(random, blanks);
    game.no_reuse = random.random_bool(0.3);
    for _ in 0..random.random_range(1..=4) {
        game.lines.extend(game.lines.choose(random).cloned());
    }
    add_non_words(random, &mut game);
    capitalise(random, &mut game.squares);
    for line in &mut game.lines {
        capitalise(random, line);
    }
    game.lines.shuffle(random);
    finish(game)
}

/// Every number of rows and of columns up to 40, and thin boards up to 300 long.
pub fn shapes(random: &mut Random) -> Input {
    let (rows, columns) = match random.random_range(0..16) {
        0 => (1..=2, 41..=300),
        1 => (41..=300, 1..=2),
        2..5 => (1..=40, 1..=8),
        5..12 => (1..=8, 1..=40),
        _ => (1..=20, 1..=20),
    };
    let (rows, columns) = (random.random_range(rows), random.random_range(columns));
    let mut game = words::board(random, rows, columns, 26);
    if random.random_bool(0.3) {
        words::add_blanks(random, &mut game, 3);
    }
    game.no_reuse = random.random_bool(0.5);
    words::plant(random, &mut game, 24, 7);
    // A path across several rows meets squares that a narrow mask takes for one.
    words::plant(random, &mut game, 4, 40);
    finish(game)
}

/// Long words on a board with no letter twice, where each has at most one path.
pub fn long_words(random: &mut Random) -> Input {
    let (rows, columns) = (random.random_range(1..=5), random.random_range(2..=5));
    let mut game = Game {
        columns,
        squares: words::alphabet(random)[..rows * columns].to_vec(),
        no_reuse: random.random_bool(0.2),
        ..Game::default()
    };
    for longest in [40, 130, 300, MAX_WORD] {
        // Buffers tend to end at a power of two or a round number.
        let edge = [32, 64, 100, 128, 256, 512, 1000, 1024][random.random_range(0..8)];
        let length = if edge < longest && random.random_bool(0.5) {
            random.random_range(edge - 2..=edge + 1)
        } else {
            random.random_range(longest / 4..=longest)
        };
        let gait = if game.no_reuse {
            Gait::Fresh
        } else {
            Gait::Revisiting
        };
        let mut word = words::walk(random, &game, gait, length);
        if random.random_bool(0.2) {
            word.pop();
            word.push(words::letter(random));
        }
        game.lines.push(word);
    }
    finish(game)
}

/// Counts in the tens of thousands and beyond, from a board of one letter and blanks.
pub fn many_paths(random: &mut Random) -> Input {
    let (rows, columns) = (random.random_range(2..=3), random.random_range(2..=4));
    let mut game = words::board(random, rows, columns, 1);
    let letter = game.squares[0];
    if random.random_bool(0.5) {
        words::add_blanks(random, &mut game, 4);
    }
    game.no_reuse = random.random_bool(0.3);
    // Longest first, so that the effort allowed goes to the largest count that fits in it.
    game.lines = (1..=11).rev().map(|length| vec![letter; length]).collect();
    finish(game)
}

fn small(random: &mut Random, blanks: bool) -> Game {
    let (rows, columns) = (random.random_range(1..=5), random.random_range(1..=5));
    let variety = [2, 4, 8, 26, 26][random.random_range(0..5)];
    let mut game = words::board(random, rows, columns, variety);
    if blanks {
        words::add_blanks(random, &mut game, 3);
    }
    let longest = if variety < 8 { 5 } else { 9 };
    words::plant(random, &mut game, 14, longest);
    game
}

fn flagged(random: &mut Random, complement: bool, no_reuse: bool) -> Input {
    let blanks = random.random_bool(0.5);
    let mut game = Game {
        complement,
        no_reuse,
        ..small(random, blanks)
    };
    if complement && random.random_bool(0.3) {
        add_non_words(random, &mut game);
    }
    finish(game)
}

/// Adds would-be Boggle words with one character, a tab or a printable one, that is no letter.
fn add_non_words(random: &mut Random, game: &mut Game) {
    let others: Vec<u8> = (b' '..=b'~')
        .filter(|byte| !byte.is_ascii_alphabetic())
        .chain(*b"\t   '-_")
        .collect();
    for _ in 0..random.random_range(1..=5) {
        let mut line = words::walk(random, game, Gait::Fresh, 4);
        let other = others[random.random_range(0..others.len())];
        let at = random.random_range(0..=line.len());
        if at < line.len() && random.random_bool(0.5) {
            line[at] = other;
        } else {
            line.insert(at, other);
        }
        game.lines.push(line);
    }
}

fn capitalise(random: &mut Random, text: &mut [u8]) {
    let share = [0.0, 0.4, 1.0][random.random_range(0..3)];
    for byte in text.iter_mut().filter(|_| random.random_bool(share)) {
        byte.make_ascii_uppercase();
    }
}

fn finish(mut game: Game) -> Input {
    game.keep_easy_words();
    game.into_input()
}
