//! The lines, tokens and numbers of a text of unknown form.

use std::ops::Range;

/// Each with its newline.
pub fn lines(text: &[u8]) -> Vec<Range<usize>> {
    pieces(text, |byte| byte == b'\n')
}

pub fn tokens(text: &[u8]) -> Vec<Range<usize>> {
    let trimmed = |span: Range<usize>| span.start..span.start + text[span].trim_ascii_end().len();
    let spans = pieces(text, |byte| byte.is_ascii_whitespace()).into_iter();
    spans.map(trimmed).filter(|span| !span.is_empty()).collect()
}

/// The spans into which `text` falls when it is cut after each byte that `ends` one.
pub fn pieces(text: &[u8], ends: fn(u8) -> bool) -> Vec<Range<usize>> {
    let mut next = 0;
    let span = |piece: &[u8]| {
        next += piece.len();
        next - piece.len()..next
    };
    text.split_inclusive(|&byte| ends(byte)).map(span).collect()
}

pub fn splice(text: &[u8], span: Range<usize>, new: &[u8]) -> Vec<u8> {
    [&text[..span.start], new, &text[span.end..]].concat()
}

pub fn number(token: &[u8]) -> Option<i128> {
    str::from_utf8(token).ok()?.parse().ok()
}
