//! The ways to compile a source, and the errors that each can mend.

use regex::Regex;

use crate::submission::language::Language;

pub struct Dialect {
    pub language: Language,
    pub flags: &'static [&'static str],
    /// Matches the errors, of GCC or Clang, for which this dialect is worth trying.
    mends: &'static str,
}

impl Dialect {
    const fn new(language: Language, flags: &'static [&'static str], mends: &'static str) -> Self {
        Self {
            language,
            flags,
            mends,
        }
    }

    pub fn may_mend(&self, errors: &str) -> bool {
        Regex::new(self.mends).is_ok_and(|mends| mends.is_match(errors))
    }
}

const NAME_CLASH: &str =
    "is ambiguous|redeclared as different|conflicting declaration|redefinition of";

pub const USUAL_CPP: Dialect = Dialect::new(Language::Cpp, &["-std=gnu++17"], "");
const OTHER_CPP: [Dialect; 4] = [
    // A standard or Windows name, with no `#include` for it that holds here.
    Dialect::new(
        Language::Cpp,
        &["-std=gnu++17", "-DGRIDMARK_MORE_HEADERS"],
        "not declared in|not a member of|does not name a|incomplete type|undeclared identifier\
         |unknown type name|no (member|template) named|undefined template",
    ),
    // The precompiled header holds what any of the sources includes, which this one may not bear.
    Dialect::new(Language::Cpp, &["-std=gnu++17"], NAME_CLASH),
    // A name of the program's own that newer or further headers take, as `byte` and `y1` are.
    Dialect::new(
        Language::Cpp,
        &["-std=gnu++14", "-DGRIDMARK_FEWER_HEADERS"],
        r"is ambiguous|redeclared as different|conflicting declaration|different kind of symbol|C\+\+17|overloaded function",
    ),
    Dialect::new(
        Language::Cpp,
        &["-std=gnu++20"],
        r"[cC]\+\+2[0a]|['‘:](contains|starts_with|ends_with|erase_if|erase|ssize|ranges|span)['’]",
    ),
];

const USUAL_C: Dialect = Dialect::new(Language::C, &["-std=gnu17"], "");
const OTHER_C: [Dialect; 3] = [
    // Strict C frees names such as `getline`, which the GNU headers take.
    Dialect::new(
        Language::C,
        &["-std=c11"],
        "conflicting types|different kind of symbol",
    ),
    Dialect::new(
        Language::C,
        &["-std=gnu2x"],
        "['‘](bool|true|false|nullptr)['’]",
    ),
    // The stand-ins are in C++.
    Dialect::new(Language::Cpp, &["-std=gnu++17"], "stand-ins/"),
];

/// The usual dialect for a source, and the others in the order in which they are tried.
pub fn of(language: Option<Language>) -> (&'static Dialect, &'static [Dialect]) {
    match language {
        Some(Language::C) => (&USUAL_C, &OTHER_C),
        _ => (&USUAL_CPP, &OTHER_CPP),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn retries(error: &str) -> Vec<String> {
        let worth = OTHER_CPP.iter().filter(|dialect| dialect.may_mend(error));
        worth.map(|dialect| dialect.flags.join(" ")).collect()
    }

    #[test]
    fn only_an_error_that_a_dialect_can_mend_is_retried() {
        assert!(retries("a.cpp:3:1: error: expected ';' before '}' token").is_empty());
        assert_eq!(
            retries("error: 'class std::set<int>' has no member named 'contains'").last(),
            Some(&"-std=gnu++20".to_owned())
        );
        assert_eq!(retries("error: reference to 'byte' is ambiguous").len(), 2);
    }

    #[test]
    fn every_pattern_is_valid() {
        for dialect in OTHER_CPP.iter().chain(&OTHER_C) {
            Regex::new(dialect.mends).unwrap();
        }
    }
}
