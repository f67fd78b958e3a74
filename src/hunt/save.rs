//! Writes what a hunt found as a golden case.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use toml_edit::{Array, InlineTable, Table, value};

use super::Found;
use super::oracle::derive_seed;
use crate::suite::{Compare, Suite};
use crate::text;

/// Adds the case to the group in `folder`, and returns its name, which depends on its input alone.
pub fn save(found: &Found, suite: &Suite, folder: &Path) -> io::Result<String> {
    let input = &found.input;
    let identity = [input.args.join("\0").as_bytes(), &input.stdin].concat();
    let name = format!("hunt-{:08x}", derive_seed(0, &identity));
    fs::create_dir_all(folder)?;
    let list = folder.join("cases.toml");
    let listed = match fs::read(&list) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        other => Some(text::decode(&other?)),
    };
    // A new list would hide the pairs that are there, so among them the case is a pair too.
    let is_input = |file: &fs::DirEntry| {
        [".in", "_in.txt"]
            .iter()
            .any(|end| file.file_name().to_string_lossy().ends_with(end))
    };
    let among_pairs =
        listed.is_none() && fs::read_dir(folder)?.flatten().any(|file| is_input(&file));
    if among_pairs && !input.args.is_empty() {
        return Err(io::Error::other(
            "it holds plain pairs, and this case has arguments",
        ));
    }
    fs::write(folder.join(format!("{name}.in")), &input.stdin)?;
    fs::write(folder.join(format!("{name}.out")), found.answer())?;
    let entry = entry(found, suite, &name);
    let is_listed = listed
        .as_ref()
        .map_or(among_pairs || entry.len() == 1, |listed| {
            listed.contains(&name)
        });
    if !is_listed {
        let gap = if listed.is_some() { "\n" } else { "" };
        let mut file = OpenOptions::new().create(true).append(true).open(list)?;
        file.write_all(format!("{gap}[[case]]\n{entry}").as_bytes())?;
    }
    Ok(name)
}

fn entry(found: &Found, suite: &Suite, name: &str) -> Table {
    let (case, mut entry) = (&found.case, Table::new());
    entry["name"] = value(name);
    for (key, words) in [("clauses", &case.clauses), ("args", &found.input.args)] {
        if !words.is_empty() {
            entry[key] = value(Array::from_iter(words));
        }
    }
    let expected = case.batch().map(|batch| &batch.expected);
    if let Some(lines) = expected.and_then(|expected| expected.stderr_lines) {
        entry["stderr_lines"] = value(lines as i64);
    }
    if let Some(exit) = expected.and_then(|expected| expected.exit) {
        entry["exit"] = value(i64::from(exit));
    }
    if case.compare != suite.compare {
        entry["compare"] = match &case.compare {
            Compare::Tolerance(distance) => {
                value(InlineTable::from_iter([("tolerance", *distance)]))
            }
            Compare::Checker(command) => value(InlineTable::from_iter([("checker", command)])),
            named => value(named.name()),
        };
    }
    if [&found.input.stdin, found.answer()]
        .iter()
        .any(|bytes| *text::clean(bytes) != **bytes)
    {
        entry["raw"] = value(true);
    }
    entry
}
