//! The word list that a program is given: sorted, in lower case, and one word to a line.

use std::sync::OnceLock;

use super::board::{Board, Field};

const CONSONANTS: &str = "bcdfgjkmnpqvwxz";
const PADDED_WORDS: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct Dictionary {
    words: Vec<String>,
    /// Kept, as a search may ask for it in hundreds of runs.
    padded: OnceLock<String>,
}

impl Dictionary {
    pub fn add(&mut self, words: &str) {
        (self.words).extend(words.split_whitespace().map(str::to_lowercase));
        self.padded.take();
    }

    /// The form that is quick to read. It has a game's own words too, which some games look up.
    pub fn short(&self, board: Option<&Board>) -> String {
        let on_board = board.into_iter().flat_map(|board| &board.words);
        self.list_with(on_board.map(|word| word.get(Field::Word).to_lowercase()))
    }

    /// A builder that draws random words from a short list meets the script's own, which with the
    /// course's it would hardly ever do. So this form is padded with made-up words.
    pub fn padded(&self) -> &str {
        self.padded.get_or_init(|| {
            let extend = |stem: String| CONSONANTS.chars().map(move |end| format!("{stem}{end}"));
            let stems = self.words.iter().take(PADDED_WORDS).cloned();
            self.list_with(stems.flat_map(extend).flat_map(extend))
        })
    }

    fn list_with(&self, more: impl Iterator<Item = String>) -> String {
        let mut words: Vec<String> = more.chain(self.words.iter().cloned()).collect();
        words.sort();
        words.dedup();
        words.iter().flat_map(|word| [word, "\n"]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_are_added_later_reach_both_forms() {
        let mut dictionary = Dictionary::default();
        dictionary.add("Cat cat");
        assert!(dictionary.padded().starts_with("cat\ncatbb\ncatbc\n"));
        dictionary.add("ANT");
        assert_eq!(dictionary.short(None), "ant\ncat\n");
        assert!(dictionary.padded().starts_with("ant\nantbb\n"));
        assert_eq!(dictionary.padded().lines().count(), 2 * (1 + 15 * 15));
    }
}
