//! The crossword solver.
