//! The fast solver, and each of its methods alone, agree with `naive`. Where `naive` is too slow,
//! the methods that finish agree with each other.

use arbitrary::{Result, Unstructured};
use gridmark::programs::crossword::{MAX_SIDE, Method, naive, parse, solve};

const NAIVE_STEPS: usize = 1000;
const METHOD_STEPS: u64 = 1_000_000;
/// The time to plan an order of words grows as the fifth power of their number.
const PLANNED_WORDS: usize = 24;

pub fn check(data: &[u8]) {
    // A puzzle written out is taken as it is, and other bytes are a recipe for one.
    let text = match parse(data) {
        Ok(_) => data.to_vec(),
        Err(_) => cut_puzzle(&mut Unstructured::new(data)).unwrap_or_default(),
    };
    let Ok(puzzle) = parse(&text) else {
        return;
    };
    let mut counts = Vec::new();
    let mut steps = 0..NAIVE_STEPS;
    if let Some(expected) = naive::solve_while(&puzzle, || steps.next().is_some()) {
        assert_eq!(solve(&puzzle), expected);
        counts.push((None, expected.count()));
    }
    let words = text
        .split(|byte| !byte.is_ascii_lowercase())
        .filter(|word| !word.is_empty())
        .count();
    // Small tables make the methods forget, or work in pieces.
    let max_bytes = [1 << 24, 1 << 12][data.len() % 2];
    for method in Method::ALL {
        if method != Method::PlannedCover || words <= PLANNED_WORDS {
            counts.extend(
                method
                    .count(&puzzle, METHOD_STEPS, max_bytes)
                    .map(|count| (Some(method), count)),
            );
        }
    }
    assert!(
        counts.windows(2).all(|pair| pair[0].1 == pair[1].1),
        "{counts:?}"
    );
}

/// Tiles a grid with one pattern of stars, fills it, and lists its words, perhaps a little spoilt.
fn cut_puzzle(recipe: &mut Unstructured) -> Result<Vec<u8>> {
    let (tile_width, tile_height) = (recipe.int_in_range(1..=6)?, recipe.int_in_range(1..=6)?);
    let width = MAX_SIDE.min(recipe.int_in_range(1..=4)? * (tile_width + 1) - 1);
    let height = MAX_SIDE.min(recipe.int_in_range(1..=3)? * (tile_height + 1) - 1);
    let stars = recipe.arbitrary::<u64>()? & recipe.arbitrary::<u64>()?;
    let last_letter = recipe.int_in_range(b'b'..=b'f')?;
    let swaps: [(u8, u8); 2] = recipe.arbitrary()?;

    let mut rows = vec![vec![b'*'; width]; height];
    for (y, row) in rows.iter_mut().enumerate() {
        for (x, cell) in row.iter_mut().enumerate() {
            let (x, y) = (x % (tile_width + 1), y % (tile_height + 1));
            if x < tile_width && y < tile_height && stars >> (8 * y + x) & 1 == 0 {
                *cell = recipe.int_in_range(b'a'..=last_letter)?;
            }
        }
    }
    let columns = (0..width).map(|x| rows.iter().map(|row| row[x]).collect());
    let mut list = rows
        .iter()
        .cloned()
        .chain(columns)
        .collect::<Vec<Vec<u8>>>()
        .join(&b'*');
    for (a, b) in swaps.map(|(a, b)| (usize::from(a), usize::from(b))) {
        if a.max(b) < list.len() && list[a] != b'*' && list[b] != b'*' {
            list.swap(a, b);
        }
    }

    let border = format!("+{}+\n", "-".repeat(width)).into_bytes();
    let mut text = border.clone();
    for row in rows {
        text.push(b'|');
        text.extend(
            row.iter()
                .map(|&cell| if cell == b'*' { cell } else { b' ' }),
        );
        text.extend(b"|\n");
    }
    text.extend(border);
    text.extend(
        list.iter()
            .map(|&byte| if byte == b'*' { b'\n' } else { byte }),
    );
    Ok(text)
}
