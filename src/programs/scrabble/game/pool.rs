//! The face-down tiles: the game's only source of chance.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

#[derive(Clone, Debug)]
pub struct Pool {
    tiles: Vec<char>,
    random: ChaCha8Rng,
}

impl Pool {
    pub fn new(tiles: Vec<char>, seed: u64) -> Self {
        Self {
            tiles,
            random: ChaCha8Rng::seed_from_u64(seed),
        }
    }

    pub fn tiles(&self) -> &[char] {
        &self.tiles
    }

    /// Takes `count` tiles, or all that are left.
    pub fn draw(&mut self, count: usize) -> Vec<char> {
        (0..count.min(self.tiles.len()))
            .map(|_| self.draw_one())
            .collect()
    }

    fn draw_one(&mut self) -> char {
        // ChaCha's stream is fixed, but the way that `rand` maps it to a range is not, and a seed
        // must keep its game. With 400 tiles at most, the remainder's bias is below 2^-55.
        let index = self.random.next_u64() % self.tiles.len() as u64;
        self.tiles.swap_remove(index as usize)
    }

    pub fn put_back(&mut self, tiles: &[char]) {
        self.tiles.extend(tiles);
    }
}
