//! Inputs for Boggle.
