//! Inputs for the crossword.
