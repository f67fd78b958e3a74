//! The rules for names and paths in a suite.

use std::collections::BTreeSet;
use std::path::{Component, Path};

pub const MANIFEST: &str = "suite.toml";

/// Whether a word can name a clause, a group or a case, and so a file.
pub fn is_name(word: &str) -> bool {
    !word.is_empty() && !word.starts_with(['.', '-']) && word.chars().all(is_allowed)
}

fn is_allowed(c: char) -> bool {
    c.is_alphanumeric() || "._-".contains(c)
}

/// The nearest text that [`is_name`] accepts.
pub fn as_name(text: &str) -> String {
    let words = text
        .split(|c| !is_allowed(c))
        .filter(|word| !word.is_empty());
    match words
        .collect::<Vec<_>>()
        .join("-")
        .trim_start_matches(['.', '-'])
    {
        "" => "test".to_owned(),
        name => name.to_owned(),
    }
}

/// Takes `name`, or else the first of `name-2`, `name-3` and on that is free.
pub fn first_free(name: &str, taken: &mut BTreeSet<String>) -> String {
    let numbered = (2..).map(|number| format!("{name}-{number}"));
    let mut names = [name.to_owned()].into_iter().chain(numbered);
    names
        .find(|name| taken.insert(name.clone()))
        .unwrap_or_default()
}

/// Whether a path stays inside the folder that it is joined to.
pub fn stays_inside(path: &str) -> bool {
    let mut parts = Path::new(path).components();
    !path.is_empty() && parts.all(|part| matches!(part, Component::Normal(_)))
}

/// A path's folder, which may be empty, and its last part.
pub fn split_path(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub fn join(folder: &str, path: &str) -> String {
    if folder.is_empty() || path.starts_with('/') {
        path.to_owned()
    } else {
        format!("{}/{path}", folder.trim_end_matches('/'))
    }
}

/// The rest of `path`, if it lies below `folder`.
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    match folder {
        "" => Some(path),
        _ => path.strip_prefix(folder)?.strip_prefix('/'),
    }
}

/// A sort key that puts `2` before `10`.
pub fn natural_order(path: &str) -> Vec<(usize, Vec<u8>)> {
    let same_kind = |a: &u8, b: &u8| a.is_ascii_digit() == b.is_ascii_digit();
    let key = |run: &[u8]| {
        let digits = run.iter().filter(|byte| byte.is_ascii_digit()).count();
        (digits, run.to_vec())
    };
    path.as_bytes().chunk_by(same_kind).map(key).collect()
}
