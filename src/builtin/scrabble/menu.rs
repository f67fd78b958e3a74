//! Finds the entries of a menu among a screen's lines.

use std::sync::LazyLock;

use crate::run::dialogue::pattern::Pattern;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// What to type to choose it.
    pub key: String,
    pub label: String,
}

#[derive(Clone, Debug, Default)]
pub struct Menu {
    /// In the order of the screen.
    pub entries: Vec<Entry>,
    /// How many lines lie between its last entry and the cursor.
    pub distance: usize,
    /// Whether it is all on one line, where it may only be explaining a prompt.
    pub inline: bool,
}

impl Menu {
    /// `lines` has the nearest to the cursor first. One entry alone is no menu.
    pub fn find(lines: &[String]) -> Option<Menu> {
        let by_line: Vec<Vec<Entry>> = lines.iter().map(|line| entries(line)).collect();
        let menu = Menu {
            distance: by_line.iter().position(|entries| !entries.is_empty())?,
            inline: by_line.iter().filter(|entries| !entries.is_empty()).count() == 1,
            entries: by_line.into_iter().rev().flatten().collect(),
        };
        (menu.entries.len() > 1).then_some(menu)
    }

    pub fn is_numbered(&self) -> bool {
        let mut keys = self.entries.iter().map(|entry| &entry.key);
        keys.all(|key| key.parse::<u8>().is_ok())
    }

    /// The text, spoilt only if it would choose an entry.
    pub fn not_a_key(&self, text: String) -> String {
        let mut keys = self.entries.iter().map(|entry| &entry.key);
        if keys.any(|key| key.eq_ignore_ascii_case(&text)) {
            text + "?"
        } else {
            text
        }
    }
}

fn entries(line: &str) -> Vec<Entry> {
    /// `[P]lay`
    static INITIAL: LazyLock<Pattern> =
        LazyLock::new(|| Pattern::fixed(r"[(\[](?P<key>[a-z])[)\]](?P<label>[a-z]+(?: [a-z]+)*)"));
    /// `1 - Play`, `(1) Play`, `press 1 to play`, `type 'go' to play`
    static KEY_FIRST: LazyLock<Pattern> = LazyLock::new(|| {
        Pattern::fixed(concat!(
            r#"(?:^|[\s|(\[<"'])(?P<key>\d{1,2}|[a-z])(?:["']?(?: *[)\]>.:=|-])+ *"#,
            r#"|["']? +(?:to|for|para) +)|["'](?P<word>[a-z]+)["'] +(?:to|for|para|-) +"#
        ))
    });
    /// `To play, press 'p'`
    static KEY_TOLD: LazyLock<Pattern> = LazyLock::new(|| {
        Pattern::fixed(
            r#"(?P<label>.*\w)\W+(?:press|type|enter|insert|write|choose)\W+(?P<key>\w|\w+\b["'])\W*$"#,
        )
    });
    /// `Play (1)`, `Play ..... 1`
    static KEY_LAST: LazyLock<Pattern> = LazyLock::new(|| {
        Pattern::fixed(r"(?P<label>[a-z][a-z ]+?) *(?:[(\[]|[->.]+ *)(?P<key>\d)(?:[)\]]| *$)")
    });

    let whole = |pattern: &Pattern, prefix: bool| -> Vec<Entry> {
        let found = pattern.find_all(line);
        found
            .filter_map(|found| {
                let (key, label) = (found.group("key")?, found.group("label")?);
                let label = format!("{}{label}", if prefix { key } else { "" });
                let key = key.trim_end_matches(['"', '\'']).into();
                Some(Entry { key, label })
            })
            .collect()
    };
    let initials = whole(&INITIAL, true);
    if !initials.is_empty() && line.contains(['[', '(']) && !line.contains("(s)") {
        return initials;
    }
    let keys: Vec<_> = KEY_FIRST.find_all(line).collect();
    let ends = keys.iter().skip(1).map(|key| key.start());
    let labelled = keys.iter().zip(ends.chain([line.len()]));
    let key_first: Option<Vec<Entry>> = labelled
        .map(|(found, end)| {
            let label = line.get(found.end()..end)?;
            let label = label.trim_matches(|c: char| !c.is_alphanumeric());
            let key = found.group("key").or(found.group("word"))?;
            (!label.is_empty()).then(|| Entry {
                key: key.into(),
                label: label.into(),
            })
        })
        .collect();
    key_first
        .filter(|entries| !entries.is_empty())
        .unwrap_or_else(|| [whole(&KEY_TOLD, false), whole(&KEY_LAST, false)].concat())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::dialogue::screen::Screen;

    fn keys(text: &str) -> String {
        let menu = Menu::find(&Screen::new(text.as_bytes()).lines).unwrap_or_default();
        let entries = menu.entries.iter();
        let entries: Vec<_> = entries.map(|e| format!("{}={}", e.key, e.label)).collect();
        entries.join(" ").to_lowercase()
    }

    #[test]
    fn menus_are_read_in_each_common_layout() {
        for text in [
            "1 - Play\n2 - Quit\nOption: ",
            "(1) - Play\n(2) - Quit\n> ",
            "| [1] Play |\n| [2] Quit |",
            "1. Play   2. Quit",
            "Choose (1: play, 2: quit)",
            "Press 1 to play\nPress '2' to quit",
            "Play (1)\nQuit (2)",
            "Play: press '1'\nQuit, type 2",
            "Play ..... 1\nQuit -> 2",
        ] {
            assert_eq!(keys(text), "1=play 2=quit", "{text}");
        }
        assert_eq!(keys("[P]lay, [Q]uit"), "p=play q=quit");
        assert_eq!(keys("Player 1, your move (such as Ak): "), "");
    }
}
