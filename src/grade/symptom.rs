//! Recognises the ways of being wrong that show alike in many cases.

use super::cause::Symptom;
use crate::suite::{Compare, first_mismatch};
use crate::text;

/// The one habit that accounts for the whole difference between two outputs, if there is one.
pub fn of_output(how: &Compare, want: &[u8], got: &[u8]) -> Option<Symptom> {
    let agree = |how: &Compare| first_mismatch(how, want, got).is_none();
    Some(match () {
        _ if matches!(how, Compare::Contains | Compare::Regex) => return None,
        _ if got.is_empty() => return None,
        _ if lacks_final_newline(got, want) => Symptom::NoFinalNewline,
        _ if lacks_final_newline(want, got) => Symptom::ExtraFinalNewline,
        _ if *text::replace(got, b"\r\n", b"\n") == *want => Symptom::CarriageReturns,
        _ if agree(&Compare::TrailingBlanks) => Symptom::TrailingBlanks,
        _ if want.eq_ignore_ascii_case(got) => Symptom::LetterCase,
        _ if agree(&Compare::AnyOrder) => Symptom::LineOrder,
        _ if without_blanks(want).eq(without_blanks(got)) => Symptom::Spacing,
        _ => return None,
    })
}

/// Whether that is all that `text` lacks of `whole`.
fn lacks_final_newline(text: &[u8], whole: &[u8]) -> bool {
    whole.strip_suffix(b"\n") == Some(text) && !text.is_empty() && !text.ends_with(b"\n")
}

fn without_blanks(text: &[u8]) -> impl Iterator<Item = &u8> {
    text.iter().filter(|byte| !byte.is_ascii_whitespace())
}

/// Whether an output is a few lines of prose, and not data.
pub fn reads_as_message(output: &[u8]) -> bool {
    let output = text::decode(output);
    let is_word = |word: &&str| word.chars().filter(|c| c.is_alphabetic()).count() > 1;
    let is_prose = |line: &str| {
        line.split_whitespace().filter(is_word).count() > 1 || line.to_lowercase().contains("error")
    };
    output.lines().count() <= 5 && output.lines().any(is_prose)
}
