//! Damages an input in the ways that break a careless reader.

use std::ops::Range;

use rand::Rng;
use rand::seq::IndexedRandom;

use super::generator::{Input, Random};
use super::spans::{lines, number, splice, tokens};

/// Each is just past a buffer size that people choose. The small ones come up most.
const SIZES: [usize; 16] = [
    2, 5, 11, 17, 17, 33, 33, 65, 101, 130, 260, 520, 1030, 4100, 10_100, 70_000,
];
const ODD_TEXTS: [&[u8]; 14] = [
    b"\0",
    b"\xff",
    b"\x80",
    b"\r",
    b"\t",
    b" ",
    b"\n",
    b"-",
    b"%s%n",
    b"\xc3\xa9",
    b"0",
    b"A",
    b"z",
    b"~",
];
const EXTREME_NUMBERS: [i128; 12] = [
    0,
    1,
    -1,
    255,
    256,
    65_536,
    1_000_000,
    i32::MAX as i128,
    i32::MIN as i128,
    1 << 32,
    i64::MAX as i128,
    1 << 70,
];
const LARGEST_TEXT: usize = 1 << 20;
/// The kernel refuses to start a program with an argument of 128 KiB.
const LARGEST_ARGUMENT: usize = 20_000;

/// `input` after one to three changes. A shell line has no arguments to change.
pub fn mutated(input: &Input, has_args: bool, random: &mut Random) -> Input {
    let mut input = input.clone();
    for _ in 0..pick(random, &[1, 1, 1, 2, 2, 3]) {
        let has_text = !input.stdin.is_empty() || !input.files.is_empty();
        if has_args && !input.args.is_empty() && (!has_text || random.random_ratio(1, 3)) {
            change_args(&mut input.args, random);
            continue;
        }
        let text = match input.files.len() {
            0 => &mut input.stdin,
            _ if !input.stdin.is_empty() && random.random() => &mut input.stdin,
            files => &mut input.files[random.random_range(0..files)].1,
        };
        *text = changed(text, random);
        text.truncate(LARGEST_TEXT);
    }
    input
}

fn change_args(args: &mut Vec<String>, random: &mut Random) {
    let [at, other] = [(); 2].map(|()| random.random_range(0..args.len()));
    match random.random_range(0..8) {
        0 => drop(args.remove(at)),
        1 => args.truncate(at),
        2 => args.insert(other, args[at].clone()),
        3 => args.swap(at, other),
        _ => {
            let mut bytes = changed_within_line(args[at].as_bytes(), random);
            bytes.retain(|&byte| byte != 0);
            bytes.truncate(LARGEST_ARGUMENT);
            args[at] = String::from_utf8_lossy(&bytes).into_owned();
        }
    }
}

fn changed(text: &[u8], random: &mut Random) -> Vec<u8> {
    let lines = lines(text);
    let (Some(line), Some(other)) = (lines.choose(random).cloned(), lines.choose(random).cloned())
    else {
        return changed_within_line(text, random);
    };
    let repeated = |span: &Range<usize>, times: usize| {
        text[span.clone()].repeat(times.min(LARGEST_TEXT / span.len()))
    };
    match random.random_range(0..16) {
        0 => splice(text, line, b""),
        1 => splice(text, other.start..other.start, &text[line]),
        2 => splice(
            text,
            line.start..line.start,
            &repeated(&line, pick(random, &SIZES)),
        ),
        3 => {
            let mut swapped = lines.clone();
            let [a, b] = [(); 2].map(|()| random.random_range(0..lines.len()));
            swapped.swap(a, b);
            swapped
                .into_iter()
                .flat_map(|line| &text[line])
                .copied()
                .collect()
        }
        4 => text[..pick(random, &[0, line.start, line.end - 1, text.len() - 1])].to_vec(),
        5 => with_more_items(text, random),
        _ => changed_within_line(text, random),
    }
}

fn changed_within_line(text: &[u8], random: &mut Random) -> Vec<u8> {
    let tokens = tokens(text);
    let Some(token) = tokens.choose(random).cloned() else {
        return [text, &pick(random, &ODD_TEXTS).repeat(pick(random, &SIZES))].concat();
    };
    let numbers: Vec<_> = tokens
        .iter()
        .filter_map(|span| Some((span.clone(), number(&text[span.clone()])?)))
        .collect();
    if let Some((span, number)) = numbers.choose(random).cloned().filter(|_| random.random()) {
        let near = [
            number.saturating_add(1),
            number.saturating_sub(1),
            number.saturating_neg(),
        ];
        let choices = [&near[..], &EXTREME_NUMBERS].concat();
        return splice(text, span, pick(random, &choices).to_string().as_bytes());
    }
    let (at, size) = (random.random_range(0..text.len()), pick(random, &SIZES));
    match random.random_range(0..10) {
        0 => text[..at].to_vec(),
        1 => splice(text, at..at + 1, b""),
        2 => splice(text, at..at, pick(random, &ODD_TEXTS)),
        3 => splice(text, at..at + 1, pick(random, &ODD_TEXTS)),
        4 => splice(
            text,
            at..at + 1,
            &[text[random.random_range(0..text.len())]],
        ),
        5 => splice(text, token, b""),
        6 | 7 => splice(text, at..at, &[text[at]].repeat(size)),
        8 => {
            let longer: Vec<_> = text[token.clone()]
                .iter()
                .copied()
                .cycle()
                .take(token.len() + size)
                .collect();
            splice(text, token, &longer)
        }
        _ => {
            let spaced = [&text[token.clone()], b" "].concat();
            splice(
                text,
                token.start..token.start,
                &spaced.repeat(size.min(LARGEST_TEXT / spaced.len())),
            )
        }
    }
}

/// Many inputs start with a count. This raises it, and repeats the last line or token to match.
fn with_more_items(text: &[u8], random: &mut Random) -> Vec<u8> {
    let (tokens, lines, size) = (tokens(text), lines(text), pick(random, &SIZES));
    let count = tokens
        .first()
        .and_then(|span| Some((span.clone(), number(&text[span.clone()])?)));
    let (Some((span, count)), Some(last_token), Some(last_line)) =
        (count, tokens.last(), lines.last())
    else {
        return text.repeat(2);
    };
    let (last, gap) = match count == lines.len() as i128 - 1 {
        true => (text[last_line.clone()].trim_ascii_end(), b"\n"),
        false => (&text[last_token.clone()], b" "),
    };
    let item = [gap, last].concat();
    let size = size.min(LARGEST_TEXT / item.len());
    let longer = splice(text, last_token.end..last_token.end, &item.repeat(size));
    splice(
        &longer,
        span,
        count.saturating_add(size as i128).to_string().as_bytes(),
    )
}

fn pick<T: Copy>(random: &mut Random, choices: &[T]) -> T {
    choices[random.random_range(0..choices.len())]
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    fn mutants(input: &Input, has_args: bool) -> impl Iterator<Item = Input> {
        (0..600).map(move |seed| mutated(input, has_args, &mut Random::seed_from_u64(seed)))
    }

    #[test]
    fn every_promised_kind_of_damage_comes_up() {
        let input = Input::new(Vec::new(), b"2\nab\ncd\n".to_vec());
        let all: Vec<_> = mutants(&input, true).map(|input| input.stdin).collect();
        for wanted in [
            "2\nab\n",
            "2\nab\ncd",
            "2\ncd\nab\n",
            "2\nab\nab\ncd\n",
            "-1\nab\ncd\n",
            "",
        ] {
            assert!(all.contains(&wanted.into()), "{wanted:?}");
        }
        assert!(all.iter().any(|text| text.contains(&0xff)));
        assert!(
            all.iter()
                .any(|text| lines(text).iter().any(|line| line.len() > 4096))
        );
        let is_counted = |text: &Vec<u8>| {
            number(&text[tokens(text)[0].clone()]) == Some(lines(text).len() as i128 - 1)
        };
        assert!(
            all.iter()
                .filter(|text| text.len() > 99 && !tokens(text).is_empty())
                .any(is_counted)
        );
    }

    #[test]
    fn arguments_can_always_be_passed_and_a_shell_line_gets_none() {
        let input = Input::new(vec!["-n".into(), "7".into(), String::new()], Vec::new());
        assert!(
            mutants(&input, true)
                .flat_map(|input| input.args)
                .all(|arg| !arg.contains('\0') && arg.len() < 1 << 17)
        );
        assert!(mutants(&input, false).all(|mutant| mutant.args == input.args));
    }
}
