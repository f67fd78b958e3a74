//! The built-in suites.

mod boggle;
mod crossword;
