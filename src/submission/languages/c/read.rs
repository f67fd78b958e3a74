//! What a C or C++ source does, as far as its text shows.

use std::path::Path;

use regex::regex;

use crate::submission::language::{Language, is_header};
use crate::submission::source::{self, Entry, Source, has_any};
use crate::submission::{includes, paths};

pub fn read(path: &Path, text: &str) -> Source {
    const INPUT: &str = "scanf scanf_s fscanf getchar getc fgetc gets fgets getline fread read \
        stdin cin wcin fopen open ifstream fstream getch _getch get_int get_string readline getopt";
    let code = source::without_comments(text);
    let words = source::words(&code);
    let included: Vec<_> = (includes::list(text).iter())
        .map(|include| include.name.to_lowercase().replace('\\', "/"))
        .collect();
    let framework = regex!(
        r"\b(?:gtest|gmock|catch2?|doctest|criterion|cunit|cmocka|unity|acutest)[./_]|^check\.h"
    );
    let entry = if is_header(path) {
        Entry::No
    } else {
        entry(&code)
    };
    // A program's functions are its own, whatever other programs call theirs.
    let functions = regex!(r"([A-Za-z_][0-9A-Za-z_]*)\s*\([^(){};]*\)\s*(?:const\s*)?\{")
        .captures_iter(if entry == Entry::Yes { "" } else { &code })
        .map(|found| found[1].to_owned())
        .filter(|name| !["if", "for", "while", "switch", "catch", "main"].contains(&&**name));
    let names = included.iter().map(|name| paths::lower_name(name.as_ref()));
    let reads_input = has_any(&words, INPUT) || code.matches("argv").nth(1).is_some();
    Source {
        path: path.to_owned(),
        language: Language::of(path).unwrap_or(Language::C),
        entry,
        is_test: !reads_input && included.iter().any(|name| framework.is_match(name)),
        reads_input,
        prints: has_any(&words, "printf puts putchar cout"),
        defines: functions.chain([paths::lower_name(path)]).collect(),
        uses: words.iter().map(|&word| word.into()).chain(names).collect(),
    }
}

/// A `main` under `#if` may be a library's test, which the usual build leaves out.
fn entry(code: &str) -> Entry {
    let marks = regex!(
        r"(?m)^[ \t]*#[ \t]*(ifndef|if[ \t]*!|if|else|endif)|(?:^|(?-u:\b)(?:int|void|auto|signed|int32_t)\s+)(?:main|_tmain)\s*\("
    );
    // For each open `#if`, whether its lines are compiled when nothing is defined.
    let mut conditions = Vec::new();
    let mut entry = Entry::No;
    for mark in marks.captures_iter(code) {
        match mark.get(1).map(|directive| directive.as_str()) {
            Some("endif") => _ = conditions.pop(),
            Some("else") => conditions
                .last_mut()
                .into_iter()
                .for_each(|on: &mut bool| *on = !*on),
            Some(directive) => conditions.push(directive != "if"),
            None if conditions.contains(&false) => entry = entry.max(Entry::Possible),
            None => entry = Entry::Yes,
        }
    }
    entry
}
