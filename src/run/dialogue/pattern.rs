//! A dialogue's regular expressions. They ignore letter case, and `^` and `$` match at each line.

use regex::bytes::{Captures, Regex, RegexBuilder};

#[derive(Clone, Debug)]
pub struct Pattern(Regex);

/// One match of a pattern.
pub struct Found<'t>(Captures<'t>);

impl Pattern {
    pub fn new(source: &str) -> Result<Pattern, String> {
        // Unicode's classes are slow to build, and only a pattern with accents needs them.
        RegexBuilder::new(source)
            .unicode(!source.is_ascii())
            .case_insensitive(true)
            .multi_line(true)
            .build()
            .map(Pattern)
            .map_err(|error| {
                let text = error.to_string();
                let cause = text.lines().last().unwrap_or_default();
                let cause = cause.trim_start_matches("error: ");
                format!("this is not a regular expression: {cause}")
            })
    }

    /// For a pattern that is written in our own source.
    pub fn fixed(source: &str) -> Pattern {
        Pattern::new(source).expect("a valid pattern")
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.0.is_match(text.as_bytes())
    }

    pub fn find_all<'t>(&self, text: &'t str) -> impl Iterator<Item = Found<'t>> {
        self.0.captures_iter(text.as_bytes()).map(Found)
    }

    pub fn replace_all(&self, text: &str, with: &str) -> String {
        String::from_utf8_lossy(&self.0.replace_all(text.as_bytes(), with.as_bytes())).into_owned()
    }
}

impl<'t> Found<'t> {
    pub fn group(&self, name: &str) -> Option<&'t str> {
        str::from_utf8(self.0.name(name)?.as_bytes()).ok()
    }

    pub fn start(&self) -> usize {
        self.0.get_match().start()
    }

    pub fn end(&self) -> usize {
        self.0.get_match().end()
    }
}

pub fn any_match(patterns: &[Pattern], text: &str) -> bool {
    patterns.iter().any(|pattern| pattern.is_match(text))
}
