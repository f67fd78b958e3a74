//! The Boggle word counter.
