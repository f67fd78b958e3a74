//! The data files that were handed in, which a program finds in its working folder as at home.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use regex::regex;

use super::language::is_code;
use super::{paths, project};
use crate::tree;

/// Every case gets its own copies, so of files that the code does not name, only a few are taken.
const MOST_UNNAMED: usize = 32;
const MOST_UNNAMED_BYTES: u64 = 1 << 20;

/// Each data file of the built copy at `root`, by its name in the working folder.
///
/// A program may have been run from its own folder or from any above it, so a file is offered
/// under its path from each of them. The nearest folder wins a name.
pub fn list(root: &Path, home: &Path, executable: &Path) -> BTreeMap<PathBuf, PathBuf> {
    let files = tree::files(root).unwrap_or_default();
    let data: Vec<_> = (files.iter())
        .filter(|file| is_data(file) && root.join(file) != executable)
        .collect();
    let mut named = BTreeMap::new();
    if data.is_empty() {
        return named;
    }
    let code = files.iter().filter(|file| is_code(file));
    let code: String = code
        .filter_map(|file| paths::read_text(&root.join(file)).ok())
        .collect();
    let literals = regex!(r#""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#).find_iter(&code);
    let literals: Vec<_> = literals
        .map(|literal| literal.as_str().trim_matches(['"', '\'']))
        .collect();
    let lower_literals = literals.join("\n").to_lowercase();
    // A program that lists its folder would show a stray file in its output.
    let lists_folder = regex!(r"\b(?:listdir|scandir|i?glob|iterdir|walk|opendir|read_dir|listFiles|directory_iterator)\b|Files\.list").is_match(&code);

    let mut unnamed = BTreeMap::new();
    for folder in home.ancestors() {
        for file in &data {
            let Ok(name) = file.strip_prefix(folder) else {
                continue;
            };
            let is_named = is_named(name, &lower_literals, lists_folder);
            let offered = if is_named { &mut named } else { &mut unnamed };
            offered.entry(name.to_owned()).or_insert(root.join(file));
            // Windows and macOS find a file whatever its letter case.
            let spellings = literals.iter().filter(|_| is_named).map(Path::new);
            for spelling in
                spellings.filter(|literal| literal.as_os_str().eq_ignore_ascii_case(name))
            {
                named.entry(spelling.to_owned()).or_insert(root.join(file));
            }
        }
    }
    let sizes = unnamed.values().filter_map(|file| file.metadata().ok());
    let bytes: u64 = sizes.map(|metadata| metadata.len()).sum();
    if !lists_folder && unnamed.len() <= MOST_UNNAMED && bytes <= MOST_UNNAMED_BYTES {
        unnamed.append(&mut named);
        return unnamed;
    }
    named
}

fn is_data(file: &Path) -> bool {
    const NOT_DATA: [&str; 12] = [
        "o", "d", "a", "pyc", "class", "jar", "pdf", "doc", "docx", "sln", "iml", "filters",
    ];
    let name = paths::lower_name(file);
    !is_code(file)
        && !project::is_project_file(file)
        && !paths::has_extension(file, &NOT_DATA)
        && !name.starts_with("readme")
        && !name.starts_with(".git")
}

/// Whether the program's strings name a file or its folder. `level` stands for `level1.txt` too,
/// and `.txt` does for a program that lists its folder.
fn is_named(name: &Path, lower_literals: &str, lists_folder: bool) -> bool {
    let first = Path::new(name.iter().next().unwrap_or_default());
    let stem = paths::stem(first).to_lowercase();
    let stem = stem.trim_end_matches(|c: char| c.is_ascii_digit() || "_-".contains(c));
    let extension = name.extension().filter(|_| lists_folder && first == name);
    lower_literals.contains(&paths::lower_name(name))
        || (stem.len() > 2 && lower_literals.contains(stem))
        || lower_literals.lines().any(|literal| {
            let is_pattern = |ending: &std::ffi::OsStr| {
                literal.trim_start_matches('*') == format!(".{}", ending.display())
            };
            literal == stem || extension.is_some_and(is_pattern)
        })
}
