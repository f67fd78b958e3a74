//! Recipes for invalid inputs. Each puts one fault into a valid puzzle, so that a program which lacks
//! just that check goes on to solve it. None adds a space beside a line or a word, which a fair
//! program may skip.

use rand::Rng;

use super::draft::{Draft, Line};
use super::grid::Grid;
use super::valid::{
    ALPHABET, grid_with_runs, index_favouring_ends, one_solution, pick, random_word, with_words,
};
use crate::hunt::generator::Random;
use crate::programs::crossword::{MAX_SIDE, MAX_WORDS};

/// The frame's own characters, and others that could be taken for them.
const FRAME_LOOKALIKES: &[u8] = b"+-|* =#._!xa0";
/// The neighbours of `a` to `z` in ASCII are listed twice.
const NOT_LETTERS: &[u8] = b"``{{AZQ_@[}~09.,'!";
/// Past any buffer that was sized for valid input, and enough to wrap a length kept in a byte.
const FAR_TOO_LONG: usize = 256;
/// Past the end of a small program's heap, so that an overflow is a crash.
const HUGE: usize = 200_000;

pub fn bad_top_border(random: &mut Random) -> Draft {
    let mut draft = one_solution(random);
    if random.random_ratio(1, 3) {
        // A program may check only that the two borders are the same.
        let mut border = draft.frame[0].clone();
        let at = index_favouring_ends(random, border.len());
        replace(random, &mut border[at], b"");
        let last = draft.frame.len() - 1;
        draft.frame[last].clone_from(&border);
        draft.frame[0] = border;
    } else {
        damage_border(random, &mut draft.frame, 0);
    }
    draft
}

pub fn bad_bottom_border(random: &mut Random) -> Draft {
    let mut draft = one_solution(random);
    let last = draft.frame.len() - 1;
    damage_border(random, &mut draft.frame, last);
    draft
}

fn damage_border(random: &mut Random, frame: &mut Vec<Line>, line: usize) {
    let border = &mut frame[line];
    let at = index_favouring_ends(random, border.len());
    match random.random_range(0..8) {
        0 => drop(frame.remove(line)),
        1 => drop(border.remove(at)),
        2 => border.insert(1, b'-'),
        3 => border.push(pick(random, b"+-x")),
        _ => replace(random, &mut border[at], b""),
    }
}

pub fn bad_row(random: &mut Random) -> Draft {
    let mut draft = one_solution(random);
    let row = random_row(random, &mut draft);
    let (last_cell, right_bar) = (row.len() - 2, row.len() - 1);
    let bar = pick(random, &[0, right_bar]);
    match random.random_range(0..8) {
        0 => drop(row.remove(bar)),
        1 => drop(row.remove(last_cell)),
        2 => row.insert(right_bar, pick(random, b" *")),
        3 => lengthen_row(row, FAR_TOO_LONG),
        4 => row.push(pick(random, b"|*x")),
        _ => replace(random, &mut row[bar], b""),
    }
    draft
}

pub fn huge_row(random: &mut Random) -> Draft {
    let mut draft = one_solution(random);
    lengthen_row(random_row(random, &mut draft), HUGE);
    draft
}

fn lengthen_row(row: &mut Line, stars: usize) {
    let right_bar = row.len() - 1;
    row.splice(right_bar..right_bar, b"*".repeat(stars));
}

pub fn bad_cell(random: &mut Random) -> Draft {
    let mut draft = one_solution(random);
    let row = random_row(random, &mut draft);
    let at = 1 + index_favouring_ends(random, row.len() - 2);
    replace(random, &mut row[at], b" *");
    draft
}

fn random_row<'a>(random: &mut Random, draft: &'a mut Draft) -> &'a mut Line {
    let row = index_favouring_ends(random, draft.frame.len() - 2);
    &mut draft.frame[1 + row]
}

/// Changes a byte of the frame to another, which is not one of `except`.
fn replace(random: &mut Random, byte: &mut u8, except: &[u8]) {
    let before = *byte;
    while *byte == before || except.contains(byte) {
        *byte = pick(random, FRAME_LOOKALIKES);
    }
}

pub fn bad_letter(random: &mut Random) -> Draft {
    let mut draft = one_solution(random);
    let word = index_favouring_ends(random, draft.words.len());
    let at = index_favouring_ends(random, draft.words[word].len());
    draft.words[word][at] = pick(random, NOT_LETTERS);
    draft
}

pub fn too_large(random: &mut Random) -> Draft {
    let long = MAX_SIDE + pick(random, &[1, 1, 1, 1, 2, 24]);
    let short = random.random_range(1..=3);
    let (height, width) = pick(random, &[(long, short), (short, long)]);
    let grid = Grid::random(random, height, width, MAX_WORDS);
    let (grid, words) = with_words(random, grid, &[26]);
    Draft::new(&grid, words)
}

pub fn too_many_words(random: &mut Random) -> Draft {
    let words = MAX_WORDS + pick(random, &[1, 1, 1, 2, 5]);
    let runs = pick(random, &[words, words, MAX_WORDS]);
    let grid = grid_with_runs(random, runs);
    let (grid, mut list) = with_words(random, grid, &[26]);
    list.resize_with(words, || random_word(random, ALPHABET, 3));
    Draft::new(&grid, list)
}

pub fn lengths_differ(random: &mut Random) -> Draft {
    match random.random_range(0..8) {
        0 | 1 => too_many_runs(random),
        2 => longest_word_too_long(random),
        _ => one_word_wrong(random),
    }
}

/// A program that cuts words off at the limit finds that this one fits.
fn longest_word_too_long(random: &mut Random) -> Draft {
    let (grid, mut words) = with_words(random, Grid::filled(1, MAX_SIDE, true), &[26]);
    for word in words.iter_mut().filter(|word| word.len() == MAX_SIDE) {
        word.push(pick(random, ALPHABET));
    }
    Draft::new(&grid, words)
}

fn one_word_wrong(random: &mut Random) -> Draft {
    let mut draft = one_solution(random);
    let words = &mut draft.words;
    let (at, has_room) = (random.random_range(0..words.len()), words.len() < MAX_WORDS);
    match random.random_range(0..6) {
        0 | 1 if has_room => {
            let any = random.random_range(1..=MAX_SIDE);
            let length = pick(random, &[1, any, MAX_SIDE, MAX_SIDE + 1, FAR_TOO_LONG]);
            words.insert(at, random_word(random, ALPHABET, length));
        }
        2 if words[at].len() > 1 => drop(words[at].pop()),
        3 => {
            let extra = pick(random, &[1, 1, 1, FAR_TOO_LONG]);
            words[at].extend(random_word(random, ALPHABET, extra));
        }
        _ => drop(words.remove(at)),
    }
    draft
}

pub fn huge_word(random: &mut Random) -> Draft {
    let mut draft = one_solution(random);
    draft.words[0].extend(b"z".repeat(HUGE));
    draft
}

/// A full list of words for a grid that needs more: one more, or as many as any grid can.
fn too_many_runs(random: &mut Random) -> Draft {
    let grid = if random.random() {
        grid_with_runs(random, MAX_WORDS + 1)
    } else {
        let row = |row| {
            (0..MAX_SIDE)
                .map(|column| (row + column) % 2 == 0)
                .collect()
        };
        Grid {
            open: (0..MAX_SIDE).map(row).collect(),
        }
    };
    let (grid, mut words) = with_words(random, grid, &[26]);
    words.truncate(MAX_WORDS);
    Draft::new(&grid, words)
}
