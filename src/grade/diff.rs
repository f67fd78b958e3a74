//! Shows a mismatch: a few lines from the first difference, and its name if it has one.

use super::report::Diff;
use crate::suite::{Compare, Mismatch, first_mismatch};
use crate::text;

pub const LINES: usize = 4;
/// How much of a long line is shown, and how much of that comes before the difference.
const WIDTH: usize = 100;
const LEAD: usize = 30;

/// A sentence about the mismatch in `what` ("the output"), and the lines to show.
pub fn describe(
    what: &str,
    how: &Compare,
    want: &[u8],
    got: &[u8],
    at: Mismatch,
) -> (String, Diff) {
    let line = text::line_at(got, at.got);
    let column = at.got - line_start(got, at.got) + 1;
    let is_unordered = *how == Compare::AnyOrder;
    let is_search = matches!(how, Compare::Contains | Compare::Regex);
    let message = if got.is_empty() {
        format!("{what} is empty")
    } else if *how == Compare::Contains {
        format!("{what} does not contain the answer")
    } else if *how == Compare::Regex {
        format!("{what} does not match the pattern")
    } else if want.is_empty() {
        format!("{what} should be empty")
    } else if is_unordered {
        format!("{what} has other lines than it should, in whatever order")
    } else {
        let name = name(want, got, at)
            .map(str::to_owned)
            .or_else(|| look_alikes(want, got, at));
        let name = name.map(|name| format!(": {name}"));
        format!(
            "{what} differs at line {line}, column {column}{}",
            name.unwrap_or_default()
        )
    };
    let side = |text: &[u8], at: usize| match (is_unordered, at == text.len()) {
        _ if is_search => lines_from(text, 0, 2 * LINES),
        (true, true) if !text.is_empty() => vec!["(nothing else)".to_owned()],
        (true, _) => lines_from(text, at, 1).into_iter().take(1).collect(),
        (false, _) => lines_from(text, at, LINES),
    };
    let (want, got) = (side(want, at.want), side(got, at.got));
    (message, Diff { want, got })
}

/// Names the differences that are hard to see.
fn name(want: &[u8], got: &[u8], at: Mismatch) -> Option<&'static str> {
    let (want_rest, got_rest) = (&want[at.want..], &got[at.got..]);
    let ends_line = |rest: &[u8]| matches!(rest.first(), None | Some(b'\n'));
    let is_padding = |rest: &[u8]| {
        let blanks = rest.iter().take_while(|byte| b" \t".contains(byte)).count();
        blanks > 0 && ends_line(&rest[blanks..])
    };
    Some(match (want_rest, got_rest) {
        (b"\n", b"") if !got.ends_with(b"\n") => "the final newline is missing",
        (b"", b"\n") => "there is an extra newline at the end",
        ([b'\n', ..], [b'\r', b'\n', ..]) => "the line ends with CRLF, not LF",
        _ if ends_line(want_rest) && is_padding(got_rest) => "there is a trailing space",
        _ if is_padding(want_rest) && ends_line(got_rest) => "a trailing space is missing",
        (_, b"") => "it ends too soon",
        (b"", _) => "it goes on too long",
        _ if want.eq_ignore_ascii_case(got) => "only the letter case is wrong",
        _ if first_mismatch(&Compare::AnyOrder, want, got).is_none() => {
            "the lines are right, but in the wrong order"
        }
        _ if first_mismatch(&Compare::Tokens, want, got).is_none() => "only the spacing is wrong",
        _ => return None,
    })
}

/// The code points of a short difference outside ASCII, where two lines may look the same.
fn look_alikes(want: &[u8], got: &[u8], at: Mismatch) -> Option<String> {
    const LONGEST: usize = 4;
    let line = |text: &[u8], at: usize| -> Option<Vec<char>> {
        let line = text[line_start(text, at)..]
            .split(|&byte| byte == b'\n')
            .next()?;
        Some(str::from_utf8(line).ok()?.chars().collect())
    };
    let (want, got) = (line(want, at.want)?, line(got, at.got)?);
    let same = want.iter().zip(&got).take_while(|(a, b)| a == b).count();
    let (want, got) = (&want[same..], &got[same..]);
    // The sides meet again at the first ASCII character that both have next.
    let odd_part = |rest: &[char]| {
        1 + rest
            .iter()
            .skip(1)
            .take(LONGEST - 1)
            .take_while(|c| !c.is_ascii())
            .count()
    };
    let (want, got) = (
        &want[..odd_part(want).min(want.len())],
        &got[..odd_part(got).min(got.len())],
    );
    let points = |part: &[char]| match part {
        [] => "nothing".to_owned(),
        _ => part
            .iter()
            .map(|&c| format!("U+{:04X}", u32::from(c)))
            .collect::<Vec<_>>()
            .join(" "),
    };
    let is_plain = want.iter().chain(got).all(char::is_ascii);
    (!is_plain).then(|| format!("it has {} in place of {}", points(got), points(want)))
}

fn line_start(text: &[u8], at: usize) -> usize {
    memchr::memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1)
}

/// Up to `most` lines, from the one that holds `at`, with nothing in them invisible.
pub fn lines_from(text: &[u8], at: usize, most: usize) -> Vec<String> {
    let start = line_start(text, at);
    if start == text.len() {
        let words = if text.is_empty() {
            "(no output)"
        } else {
            "(end of output)"
        };
        return vec![words.to_owned()];
    }
    let mut lines = text[start..].split_inclusive(|&byte| byte == b'\n');
    let focus = [at - start].into_iter().chain(std::iter::repeat(0));
    let mut shown: Vec<_> = focus.zip(lines.by_ref().take(most)).map(show).collect();
    if let more @ 1.. = lines.count() {
        shown.push(format!("({})", text::count(more, "more line")));
    }
    shown
}

/// One line, cut to the part around `focus`, with a dot for each space at its end.
fn show((focus, line): (usize, &[u8])) -> String {
    let (line, ending) = match line.strip_suffix(b"\n") {
        Some(b"") => return "(empty line)".to_owned(),
        Some(line) => (line, ""),
        None => (line, " (no newline)"),
    };
    let from = if line.len() > WIDTH {
        focus.saturating_sub(LEAD)
    } else {
        0
    };
    let to = line.len().min(from + WIDTH);
    let lead = if from > 0 { "…" } else { "" };
    let part = text::escape(text::replace(&line[from..to], br"\", br"\\"));
    if to < line.len() {
        return format!("{lead}{part}…");
    }
    let words = part.trim_end_matches(' ');
    format!(
        "{lead}{words}{}{ending}",
        "·".repeat(part.len() - words.len())
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exact(want: &[u8], got: &[u8]) -> (String, Diff) {
        let at = first_mismatch(&Compare::Exact, want, got).unwrap();
        describe("it", &Compare::Exact, want, got, at)
    }

    #[test]
    fn an_invisible_difference_is_shown_and_named() {
        for (got, name, shown) in [
            ("b\na \n", "there is a trailing space", "a·"),
            ("b\na", "the final newline is missing", "a (no newline)"),
            ("b\na\r\n", "the line ends with CRLF, not LF", r"a\r"),
        ] {
            let (message, diff) = exact(b"b\na\n", got.as_bytes());
            assert_eq!(message, format!("it differs at line 2, column 2: {name}"));
            assert_eq!(
                (diff.want, diff.got),
                (vec!["a".into()], vec![shown.into()])
            );
        }
    }

    #[test]
    fn letters_that_look_alike_are_told_apart() {
        for (want, got, how) in [
            (
                "caf\u{e9} noir\n",
                "cafe\u{301} noir\n",
                "U+0065 U+0301 in place of U+00E9",
            ),
            ("cop\n", "c\u{43e}p\n", "U+043E in place of U+006F"),
        ] {
            let (message, _) = exact(want.as_bytes(), got.as_bytes());
            assert!(message.ends_with(how), "{message}");
        }
    }

    #[test]
    fn a_difference_deep_in_a_long_line_is_shown_in_place() {
        let line = |middle: &str| ["x".repeat(1 << 20), middle.into(), "y".repeat(500)].concat();
        let (message, diff) = exact(line("A").as_bytes(), line("\0").as_bytes());
        assert_eq!(message, "it differs at line 1, column 1048577");
        assert_eq!(
            diff.got,
            [format!("…{}\\x00{}…", "x".repeat(30), "y".repeat(69))]
        );
    }
}
