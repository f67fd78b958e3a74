//! Draws a board as lines of text, plain or in colour.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use super::board::Board;
use super::square::Square;

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const COVERED: Style = AnsiColor::Red.on_default().bold();
const LABEL: Style = AnsiColor::Cyan.on_default();

/// What is special about a letter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    None,
    Covered,
    /// Covered in the latest turns.
    JustCovered,
    /// A new word, or a move that a hint offers.
    Good,
    /// Part of a stray contact.
    Warning,
}

pub fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// The picture as the sheet draws it, with covered letters in lower case.
pub fn plain(board: &Board, mark: impl Fn(Square) -> Mark) -> Vec<String> {
    grid(board, String::from, |square| match board.letter(square) {
        None => " ".to_owned(),
        Some(letter) if matches!(mark(square), Mark::Covered | Mark::JustCovered) => {
            letter.to_ascii_lowercase().into()
        }
        Some(letter) => letter.into(),
    })
}

/// The board in colour, with the lines of `panel` to its right.
pub fn coloured(board: &Board, mark: impl Fn(Square) -> Mark, panel: &[String]) -> Vec<String> {
    let cell = |square| match (board.letter(square), mark(square)) {
        (None, _) => styled(FAINT, '.'),
        (Some(letter), Mark::None) => letter.into(),
        (Some(letter), Mark::Covered) => styled(COVERED, letter),
        (Some(letter), Mark::JustCovered) => styled(COVERED.underline(), letter),
        (Some(letter), Mark::Good) => styled(GOOD.invert(), letter),
        (Some(letter), Mark::Warning) => styled(WARNING.invert(), letter),
    };
    let mut lines = grid(board, |name| styled(LABEL, name), cell);
    let blank = " ".repeat(1 + 2 * usize::from(board.size().columns()));
    lines.resize(lines.len().max(panel.len()), blank);
    for (line, beside) in lines.iter_mut().zip(panel) {
        *line = format!("{line}    {beside}");
    }
    lines
}

fn grid(
    board: &Board,
    label: impl Fn(char) -> String,
    cell: impl Fn(Square) -> String,
) -> Vec<String> {
    let columns = || 0..board.size().columns();
    let names: Vec<String> = columns().map(Square::column_name).map(&label).collect();
    let mut lines = vec![format!("  {}", names.join(" "))];
    for row in 0..board.size().rows() {
        let cells: Vec<String> = columns()
            .map(|column| cell(Square { row, column }))
            .collect();
        lines.push(format!(
            "{} {}",
            label(Square::row_name(row)),
            cells.join(" ")
        ));
    }
    lines
}
