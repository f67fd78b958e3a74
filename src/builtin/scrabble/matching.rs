//! Which rules could answer a screen, best first.

use std::collections::BTreeSet;

use super::menu::{Entry, Menu};
use super::rules::{Action, Dialogue, Rule};
use super::steps::Phase;
use crate::run::dialogue::screen::Screen;

/// The rules that match, by their file's precedence, then by how near to the cursor they match,
/// then in the order in which they are written. `used` holds those that have answered before.
pub fn candidates(
    dialogue: &Dialogue,
    screen: &Screen,
    menu: Option<&Menu>,
    phase: Phase,
    used: &BTreeSet<usize>,
) -> Vec<usize> {
    let mut found = Vec::new();
    for (index, rule) in dialogue.rules.iter().enumerate() {
        let applies = rule.when.as_ref().is_none_or(|when| when.contains(&phase))
            && !(rule.once && used.contains(&index))
            && rule
                .screen
                .as_ref()
                .is_none_or(|p| p.is_match(&screen.text));
        if !applies {
            continue;
        }
        // On one line, a menu comes before a prompt, unless it may only explain that prompt.
        let place = match &rule.action {
            Action::Reply(_) if screen.lines.is_empty() => rule.matches("").then_some((0, 1)),
            Action::Reply(_) => {
                let distance = screen.lines.iter().position(|line| rule.matches(line));
                distance.map(|distance| (distance, 1))
            }
            Action::Choose(value) => menu
                .filter(|menu| menu.entries.iter().any(|entry| rule.matches(&entry.label)))
                .map(|menu| {
                    let only_explains = menu.inline && !(value.is_some() && menu.is_numbered());
                    (menu.distance, if only_explains { 2 } else { 0 })
                }),
        };
        found.extend(place.map(|place| (rule.rank, place, index)));
    }
    found.sort_unstable();
    found.into_iter().map(|(_, _, index)| index).collect()
}

impl Rule {
    fn matches(&self, text: &str) -> bool {
        self.pattern.is_match(text) && !self.unless.as_ref().is_some_and(|p| p.is_match(text))
    }

    /// The entry that this rule chooses: with a value, the one that names it.
    pub fn entry<'m>(&self, menu: &'m Menu, value: Option<&str>) -> Option<&'m Entry> {
        let names = |label: &str, value: &str| {
            let mut found = self.pattern.find_all(label);
            found.any(|f| {
                f.group("value")
                    .is_some_and(|v| v.eq_ignore_ascii_case(value))
            })
        };
        let mut entries = menu.entries.iter().filter(|e| self.matches(&e.label));
        entries.find(|entry| value.is_none_or(|value| names(&entry.label, value)))
    }
}
