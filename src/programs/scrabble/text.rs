//! Turns users' files into lines, and values into the pieces of a message.

use std::fmt::Display;
use std::path::Path;

/// The most characters of a user's text that a message repeats.
const QUOTED_LENGTH: usize = 40;

/// Ctrl-Z, which ends a text on Windows.
pub const END_OF_TEXT: char = '\u{1a}';
pub const BYTE_ORDER_MARK: char = '\u{feff}';

/// The text of a file, with `\n` for every kind of line end.
pub fn decode(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    text.trim_end_matches(END_OF_TEXT)
        .replace("\r\n", "\n")
        .replace('\r', "\n")
}

/// A user's text in quotes, cut short and safe to print.
pub fn quoted(text: &str) -> String {
    let start: String = text.chars().take(QUOTED_LENGTH).collect();
    let more = if start.len() < text.len() { "..." } else { "" };
    format!("\"{}{more}\"", printable(&start))
}

/// A path that is safe to print.
pub fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

/// Spells out control characters, which would otherwise command the terminal.
fn printable(text: &str) -> String {
    let mut safe = String::new();
    for character in text.chars() {
        if character.is_control() {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// `1 tile`, `2 tiles`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn joined(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(separator)
}
