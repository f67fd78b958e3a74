//! Finds the first place where an output is not the expected one.

use std::collections::HashMap;

use super::{Case, Compare};

/// Where each side first goes its own way, as byte offsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mismatch {
    pub want: usize,
    pub got: usize,
}

/// A line or a token, and where it starts.
type Piece<'a> = (usize, &'a [u8]);

impl Case {
    /// Compares an output, or a saved file, as this case asks.
    pub fn first_mismatch(&self, want: &[u8], got: &[u8]) -> Option<Mismatch> {
        first_mismatch(&self.compare, want, got)
    }
}

/// A checker is a program, which the caller runs; here it compares like `Exact`.
pub fn first_mismatch(how: &Compare, want: &[u8], got: &[u8]) -> Option<Mismatch> {
    if want == got {
        return None;
    }
    let ends = Mismatch {
        want: want.len(),
        got: got.len(),
    };
    match how {
        Compare::Exact | Compare::Checker(_) => {
            let at = common_prefix(want, got);
            Some(Mismatch { want: at, got: at })
        }
        Compare::TrailingBlanks => {
            in_step(trimmed_lines(want), trimmed_lines(got), ends, <[u8]>::eq)
        }
        Compare::Tokens => in_step(tokens(want), tokens(got), ends, <[u8]>::eq),
        Compare::Tolerance(distance) => in_step(tokens(want), tokens(got), ends, |want, got| {
            want == got || is_near(want, got, *distance)
        }),
        Compare::AnyOrder => match (first_surplus(want, got), first_surplus(got, want)) {
            (None, None) => None,
            (missing, extra) => Some(Mismatch {
                want: missing.unwrap_or(ends.want),
                got: extra.unwrap_or(ends.got),
            }),
        },
    }
}

fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

fn in_step<'a>(
    mut wanted: impl Iterator<Item = Piece<'a>>,
    mut gotten: impl Iterator<Item = Piece<'a>>,
    ends: Mismatch,
    same: impl Fn(&[u8], &[u8]) -> bool,
) -> Option<Mismatch> {
    loop {
        return match (wanted.next(), gotten.next()) {
            (None, None) => None,
            (Some((_, want)), Some((_, got))) if same(want, got) => continue,
            (Some((want_at, want)), Some((got_at, got))) => Some(Mismatch {
                want: want_at + common_prefix(want, got),
                got: got_at + common_prefix(want, got),
            }),
            (want, got) => Some(Mismatch {
                want: want.map_or(ends.want, |(at, _)| at),
                got: got.map_or(ends.got, |(at, _)| at),
            }),
        };
    }
}

fn split(text: &[u8], is_gap: fn(&u8) -> bool) -> impl Iterator<Item = Piece<'_>> {
    text.split_inclusive(is_gap).scan(0, move |next, piece| {
        let at = std::mem::replace(next, *next + piece.len());
        let gap = usize::from(piece.last().is_some_and(is_gap));
        Some((at, &piece[..piece.len() - gap]))
    })
}

fn lines(text: &[u8]) -> impl Iterator<Item = Piece<'_>> {
    split(text, |&byte| byte == b'\n')
}

fn trimmed_lines(text: &[u8]) -> impl Iterator<Item = Piece<'_>> {
    lines(text.trim_ascii_end()).map(|(at, line)| (at, line.trim_ascii_end()))
}

fn tokens(text: &[u8]) -> impl Iterator<Item = Piece<'_>> {
    split(text, u8::is_ascii_whitespace).filter(|(_, token)| !token.is_empty())
}

fn is_near(want: &[u8], got: &[u8], distance: f64) -> bool {
    let number = |token| {
        str::from_utf8(token)
            .ok()?
            .parse()
            .ok()
            .filter(|n: &f64| n.is_finite())
    };
    let (Some(want), Some(got)) = (number(want), number(got)) else {
        return false;
    };
    // Decimals are not exact in binary: without this, 1.1 would not be within 0.1 of 1.
    let rounding = 4.0 * f64::EPSILON * want.abs().max(got.abs());
    let allowed = distance * want.abs().max(1.0);
    (want - got).abs() <= allowed + rounding.min(allowed)
}

/// The first line of `text` that `other` lacks, or has fewer of.
fn first_surplus(text: &[u8], other: &[u8]) -> Option<usize> {
    let mut spare = HashMap::<_, i64>::new();
    lines(other).for_each(|(_, line)| *spare.entry(line).or_default() += 1);
    lines(text).find_map(|(at, line)| {
        let left = spare.entry(line).or_default();
        *left -= 1;
        (*left < 0).then_some(at)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(how: &str, want: &str, got: &str) -> bool {
        first_mismatch(&how.parse().unwrap(), want.as_bytes(), got.as_bytes()).is_none()
    }

    #[test]
    fn exact_minds_every_byte() {
        assert!(passes("exact", "a\n", "a\n"));
        for got in ["a", "a \n", "a\r\n", "a\n\n", "A\n", ""] {
            assert!(!passes("exact", "a\n", got), "{got:?}");
        }
    }

    #[test]
    fn trailing_blanks_are_ignored_but_not_leading_or_inner_ones() {
        assert!(passes("trailing-blanks", "a b\nc\n", "a b \t\r\nc\n\n\n"));
        for got in [" a b\nc\n", "a  b\nc\n", "a b\n\nc\n", "a b\n"] {
            assert!(!passes("trailing-blanks", "a b\nc\n", got), "{got:?}");
        }
    }

    #[test]
    fn tokens_ignore_layout_but_not_where_a_token_ends() {
        assert!(passes("tokens", "1 2\n3\n", " 1\n2\t3"));
        for got in ["12 3", "1 2", "1 2 3 4", "1 2 3.0"] {
            assert!(!passes("tokens", "1 2\n3\n", got), "{got:?}");
        }
    }

    #[test]
    fn a_tolerance_is_absolute_or_relative_and_never_passes_nan() {
        assert!(passes("tolerance=0.1", "x 1 1000", "x 1.1 1.09e3"));
        for got in [
            "x 1.11 1000",
            "x 1 1101",
            "x nan 1000",
            "x 1 inf",
            "y 1 1000",
        ] {
            assert!(!passes("tolerance=0.1", "x 1 1000", got), "{got:?}");
        }
    }

    #[test]
    fn any_order_still_counts_each_line() {
        assert!(passes("any-order", "a\nb\na\n", "b\na\na\n"));
        for got in ["a\nb\n", "a\nb\nb\n", "a\nb\na\n\n"] {
            assert!(!passes("any-order", "a\nb\na\n", got), "{got:?}");
        }
    }
}
