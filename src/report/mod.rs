//! Renders results. Each format is a function of plain data, and decides nothing.

pub mod audit;
pub mod hunt;
pub mod json;
pub mod layout;
pub mod lessons;
pub mod suite;
pub mod text;
