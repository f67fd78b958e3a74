//! Rolls a board from the sixteen cubes of the 4x4 game.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const CUBES: [&[u8; 6]; 16] = [
    b"LRYTTE", b"ANAEEG", b"AFPKFS", b"YLDEVR", b"EGHWNE", b"OATTOW", b"HCPOAS", b"NMIQHU",
    b"VTHRWE", b"IDSYTT", b"XLDERI", b"ZNRNHL", b"SEOTIS", b"MTOICU", b"ENSIEU", b"OBBAOJ",
];

/// Sixteen letters, ready to be the `board` argument. A seed gives the same board everywhere.
pub fn roll(seed: Option<u64>) -> String {
    let mut random = seed.map_or_else(ChaCha8Rng::from_os_rng, ChaCha8Rng::seed_from_u64);
    let mut cubes = CUBES;
    cubes.shuffle(&mut random);
    cubes
        .iter()
        .map(|faces| char::from(faces[random.random_range(0..faces.len())]))
        .collect()
}
