//! Inputs too large to keep in files. Cases ask for them with a fixed seed.

use std::collections::BTreeSet;

use rand::Rng;
use rand::seq::SliceRandom;

use super::words;
use crate::hunt::generator::{Input, Random};

/// The size of the trie that [`trie`] makes. At 160 bytes each, these nodes fill 48 MiB.
const TRIE_NODES: usize = 314_572;

/// A board of more than 4,096 squares, under `-t`.
pub fn board(random: &mut Random) -> Input {
    let mut game = words::board(random, 63, 67, 26);
    game.no_reuse = true;
    words::plant(random, &mut game, 40, 10);
    game.into_input()
}

/// More words than 16 bits can number, in no order.
pub fn dictionary(random: &mut Random) -> Input {
    let mut game = words::board(random, 3, 3, 26);
    words::plant(random, &mut game, 200, 8);
    // A stride coprime to 26 meets no four-letter word twice.
    game.lines.extend((0..70_000_u64).map(|index| {
        let number = index * 282_427;
        Vec::from([17_576, 676, 26, 1].map(|unit| b'a' + (number / unit % 26) as u8))
    }));
    game.lines.sort();
    game.lines.dedup();
    game.lines.shuffle(random);
    game.into_input()
}

/// Random words whose trie has [`TRIE_NODES`] nodes, give or take a word, nearly all with one
/// child. Under `-c`, a program cannot drop the words that the board does not spell.
pub fn trie(random: &mut Random) -> Input {
    let mut game = words::board(random, 4, 4, 26);
    game.complement = true;
    words::plant(random, &mut game, 100, 8);
    // Short words have cases of their own, and a fault with them should not cost these points.
    game.lines.retain(|word| word.len() > 3);

    let mut sorted = BTreeSet::<Vec<u8>>::new();
    let mut nodes = 1;
    while nodes < TRIE_NODES {
        let word = game.lines.pop().unwrap_or_else(|| {
            let length = random.random_range(10..=20);
            words::letters(random, length)
        });
        let shared = |other: &Vec<u8>| other.iter().zip(&word).take_while(|(a, b)| a == b).count();
        let before = sorted.range::<Vec<u8>, _>(..&word).next_back();
        let after = sorted.range::<Vec<u8>, _>(&word..).next();
        nodes += word.len() - before.map_or(0, shared).max(after.map_or(0, shared));
        sorted.insert(word);
    }
    game.lines = sorted.into_iter().collect();
    game.into_input()
}
