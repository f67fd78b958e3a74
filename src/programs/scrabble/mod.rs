//! Scrabble Junior and its board builder.
