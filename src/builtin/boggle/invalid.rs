//! Command lines with one fault, of a kind that the sheet makes an error.

use rand::Rng;

use super::words;
use crate::hunt::generator::{Input, Random};

/// Not the sheet's flags, nor those that a program may add for help or debugging.
pub const UNKNOWN_FLAGS: &[u8; 10] = b"bjkmquwxyz";

pub fn arguments(random: &mut Random) -> Input {
    let (rows, columns) = (random.random_range(1..=3), random.random_range(1..=3));
    let mut game = words::board(random, rows, columns, 26);
    game.complement = random.random_bool(0.3);
    game.no_reuse = random.random_bool(0.3);
    // A program that carries on after the error then has something to print.
    words::plant(random, &mut game, 3, 3);
    let Input {
        mut args, stdin, ..
    } = game.into_input();

    let first = args.len() - 3;
    let (either_size, board) = (first + random.random_range(0..2), first + 2);
    match random.random_range(0..10) {
        0 => args.truncate(random.random_range(0..args.len())),
        1 => args.push(args[board].clone()),
        2 => {
            let unknown = UNKNOWN_FLAGS[random.random_range(0..10)];
            let at = random.random_range(0..=first);
            args.insert(at, format!("-{}", char::from(unknown)));
        }
        3 => args[either_size] = ["0", "-1", "x"][random.random_range(0..3)].to_owned(),
        // In the next two, the product of the sizes is still the length of the board.
        4 => (args[either_size], args[board]) = ("0".to_owned(), String::new()),
        5 => (args[first..board].iter_mut()).for_each(|size| size.insert(0, '-')),
        6 => args[board].truncate(rows * columns - 1),
        7 => args[board].push(char::from(words::letter(random))),
        8 => args.truncate(board),
        _ => args[either_size] = random.random_range(4..=20).to_string(),
    }
    Input::new(args, stdin)
}
