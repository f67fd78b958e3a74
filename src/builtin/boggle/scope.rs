//! Says whether the stated clauses settle an input that no recipe made.

use super::game::{Game, MAX_WORD};
use super::invalid::UNKNOWN_FLAGS;
use crate::hunt::generator::{Input, Scope};

pub fn of(input: &Input) -> Scope {
    if overflows_an_int(&input.args) {
        return Scope::Excused;
    }
    let Some(mut game) = Game::from_input(input) else {
        return if is_plainly_written(&input.args) {
            Scope::Invalid
        } else {
            Scope::Unstated
        };
    };
    if !game.keep_easy_words() {
        return Scope::TooHard;
    }
    let is_plain = |line: &Vec<u8>| {
        line.len() <= MAX_WORD && line.iter().all(|byte| (b' '..=b'~').contains(byte))
    };
    // The order of the words under `-c` is not stated.
    if game.complement && game.lines.len() > 1 {
        return Scope::Unstated;
    }
    // Writing the game out again undoes every form that a decided clause is about.
    match game.lines.iter().all(is_plain) && game.into_input() == *input {
        true => Scope::Valid,
        false => Scope::Unstated,
    }
}

/// Whether a size is too large for an `int`, or their product is. See `error.overflow`.
fn overflows_an_int(args: &[String]) -> bool {
    let sizes = args.iter().filter_map(|arg| {
        let digits = arg.trim_start_matches([' ', '+', '-']);
        let end = digits.find(|c: char| !c.is_ascii_digit());
        digits[..end.unwrap_or(digits.len())].parse::<f64>().ok()
    });
    let product: f64 = sizes.take(2).map(|size| size.max(1.0)).product();
    product > f64::from(i32::MAX)
}

/// Whether every fair reading takes these arguments alike: no odd flag, number or square.
fn is_plainly_written(args: &[String]) -> bool {
    let is_flag = |arg: &&String| match arg.as_bytes() {
        [b'-', letter] => b"ct".contains(letter) || UNKNOWN_FLAGS.contains(letter),
        _ => false,
    };
    let is_number = |arg: &String| {
        arg.parse::<i16>()
            .is_ok_and(|number| number.to_string() == *arg)
    };
    let is_word = |arg: &String| {
        arg.bytes()
            .all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
    };
    let operands = &args[args.iter().take_while(is_flag).count()..];
    operands.iter().all(|arg| is_number(arg) || is_word(arg)) && operands.get(2).is_none_or(is_word)
}
