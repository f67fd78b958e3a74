//! The parser accepts exactly the inputs that a second, plainly written check accepts.

use gridmark::programs::crossword::{InvalidPuzzle, parse};

pub fn check(data: &[u8]) {
    let lines = lines(data);
    let parsed = parse(data);
    assert_eq!(parsed.is_ok(), is_valid(&lines), "{parsed:?}");
    if let Err(reason) = parsed {
        let message = reason.to_string();
        assert!(
            message.bytes().all(|byte| matches!(byte, b' '..=b'~')),
            "{message:?}"
        );
        if let InvalidPuzzle::Line { line, .. } = reason {
            assert!((1..=lines.len() + 1).contains(&line), "{message}");
        }
    }
}

fn lines(data: &[u8]) -> Vec<&[u8]> {
    let data = data.strip_prefix("\u{feff}".as_bytes()).unwrap_or(data);
    let data = data.strip_suffix(b"\n").unwrap_or(data);
    let lines = data.split(|&byte| byte == b'\n');
    lines
        .map(|line| line.strip_suffix(b"\r").unwrap_or(line))
        .collect()
}

fn is_valid(lines: &[&[u8]]) -> bool {
    let width = lines[0].len().saturating_sub(2);
    let border = format!("+{}+", "-".repeat(width));
    let Some(height) = lines[1..]
        .iter()
        .position(|line| *line == border.as_bytes())
    else {
        return false;
    };
    let rows = &lines[1..=height];
    let words: Vec<_> = lines[height + 2..]
        .iter()
        .filter(|line| !line.is_empty())
        .collect();
    let is_row = |row: &&[u8]| match row {
        [b'|', cells @ .., b'|'] => {
            cells.len() == width && cells.iter().all(|cell| b" *".contains(cell))
        }
        _ => false,
    };
    let well_formed = lines[0] == border.as_bytes()
        && lines.len() <= 100_000
        && (1..=16).contains(&width)
        && (1..=16).contains(&height)
        && rows.iter().all(is_row)
        && words.len() <= 60
        && words
            .iter()
            .all(|word| word.iter().all(u8::is_ascii_lowercase));
    if !well_formed {
        return false;
    }

    // The border closes the runs that the stars do not.
    let is_open = |y: usize, x: usize| lines[y][x] == b' ';
    let mut run_lengths = Vec::new();
    for y in 1..=height {
        for x in (1..=width).filter(|&x| is_open(y, x)) {
            if !is_open(y, x - 1) {
                run_lengths.push((x..).take_while(|&x| is_open(y, x)).count());
            }
            if !is_open(y - 1, x) {
                run_lengths.push((y..).take_while(|&y| is_open(y, x)).count());
            }
        }
    }
    let mut word_lengths: Vec<_> = words.iter().map(|word| word.len()).collect();
    run_lengths.sort_unstable();
    word_lengths.sort_unstable();
    run_lengths == word_lengths
}
