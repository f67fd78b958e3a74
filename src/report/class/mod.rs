//! A class's results for the terminal and for spreadsheets.

mod tables;
mod terminal;

pub use tables::{blank_marks, contest, grades};
pub use terminal::text;
