//! Answers the prompts of Scrabble Junior and its board builder, and judges what comes of it.

mod advice;
mod board;
mod driver;
mod file;
mod habits;
mod judge;
mod matching;
mod menu;
mod play;
mod reply;
mod results;
mod rules;
mod script;
mod stage;
mod steps;
mod talk;
#[cfg(test)]
mod tests;
mod values;

pub use driver::ScrabbleDriver;
