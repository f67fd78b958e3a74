//! Text that we did not write: reading it as people save it, and showing it safely.

use std::borrow::Cow;
use std::fmt::Write;

use encoding_rs::{Encoding, UTF_8};

/// A file's text, with no BOM and with LF for each CRLF. Stray bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    UTF_8.decode(bytes).0.replace("\r\n", "\n")
}

/// [`decode`], for an input or an answer, which may hold any bytes unless a BOM says it is text.
pub fn clean(bytes: &[u8]) -> Cow<'_, [u8]> {
    match Encoding::for_bom(bytes) {
        Some((encoding, length)) if encoding == UTF_8 => replace(&bytes[length..], b"\r\n", b"\n"),
        Some(_) => Cow::Owned(decode(bytes).into_bytes()),
        None => replace(bytes, b"\r\n", b"\n"),
    }
}

pub fn replace<'a>(bytes: &'a [u8], old: &[u8], new: &[u8]) -> Cow<'a, [u8]> {
    let mut replaced = Vec::new();
    let mut copied = 0;
    for at in memchr::memmem::find_iter(bytes, old) {
        replaced.extend_from_slice(&bytes[copied..at]);
        replaced.extend_from_slice(new);
        copied = at + old.len();
    }
    if copied == 0 {
        return Cow::Borrowed(bytes);
    }
    replaced.extend_from_slice(&bytes[copied..]);
    Cow::Owned(replaced)
}

/// The number, from 1, of the line that holds the byte at `offset`.
pub fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &bytes[..offset.min(bytes.len())]).count()
}

/// One line with nothing invisible in it, and nothing that a terminal would obey.
pub fn escape(bytes: impl AsRef<[u8]>) -> String {
    let mut shown = String::new();
    for chunk in bytes.as_ref().utf8_chunks() {
        for c in chunk.valid().chars() {
            let _ = match c {
                '\n' | '\r' | '\t' => write!(shown, "{}", c.escape_default()),
                _ if c.is_ascii_control() => write!(shown, "\\x{:02x}", u32::from(c)),
                _ if is_visible(c) => write!(shown, "{c}"),
                _ => write!(shown, "{}", c.escape_unicode()),
            };
        }
        for byte in chunk.invalid() {
            let _ = write!(shown, "\\x{byte:02x}");
        }
    }
    shown
}

fn is_visible(c: char) -> bool {
    // After a letter, `escape_debug` spares accents and escapes what cannot be seen.
    c.is_ascii() || format!("a{c}").escape_debug().count() == 2
}

/// Which end of a long text matters.
#[derive(Clone, Copy)]
pub enum Keep {
    Start,
    End,
}

/// At most `most` escaped lines of a log, each of a readable length, saying what was left out.
pub fn excerpt(bytes: &[u8], most: usize, keep: Keep) -> String {
    const LONGEST_LINE: usize = 300;
    let lines = || bytes.trim_ascii_end().split(|&byte| byte == b'\n');
    let left_out = lines().count().saturating_sub(most);
    let (skipped, notice_at) = match keep {
        Keep::Start => (0, most),
        Keep::End => (left_out, 0),
    };
    let show = |line: &[u8]| {
        let start = replace(&line[..line.len().min(LONGEST_LINE)], b"\t", b"    ");
        escape(start) + if line.len() > LONGEST_LINE { "…" } else { "" }
    };
    let mut shown: Vec<String> = lines().skip(skipped).take(most).map(show).collect();
    if left_out > 0 {
        shown.insert(notice_at, format!("({} left out)", count(left_out, "line")));
    }
    shown.join("\n")
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `1 case`, `2 cases`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few names, and how many more there are.
pub fn some_of(names: &[impl AsRef<str>], most: usize) -> String {
    let shown: Vec<_> = names.iter().take(most).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The known name that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_saved_on_windows_reads_like_a_clean_one() {
        assert_eq!(decode(b"\xEF\xBB\xBFa\r\nb\r\n"), "a\nb\n");
        assert_eq!(decode(b"\xFF\xFEa\0\r\0\n\0"), "a\n");
        assert_eq!(decode(b"\xFE\xFF\0a\0\r\0\n"), "a\n");
        assert_eq!(decode(b"a\rb"), "a\rb");
    }

    #[test]
    fn escaping_shows_what_is_invisible_and_spares_accents() {
        assert_eq!(escape(b"\x1b[2J\0\xff\r"), r"\x1b[2J\x00\xff\r");
        assert_eq!(escape("\u{202e}\u{a0}\u{9b}"), r"\u{202e}\u{a0}\u{9b}");
        assert_eq!(escape("Zoe\u{308} č \"'"), "Zoe\u{308} č \"'");
    }

    #[test]
    fn an_excerpt_says_how_much_it_leaves_out() {
        let log = b"a\nb\nc\n";
        assert_eq!(excerpt(log, 2, Keep::Start), "a\nb\n(1 line left out)");
        assert_eq!(excerpt(log, 1, Keep::End), "(2 lines left out)\nc");
    }
}
