//! Reads `#include` lines, and lets those written on Windows or macOS find their files.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use regex::bytes::{Captures, Regex, regex};

use super::language::is_c_code;
use super::paths;

pub struct Include {
    pub name: String,
    /// Whether it is written in quotes, and not in angle brackets.
    pub is_quoted: bool,
}

fn pattern() -> &'static Regex {
    regex!(r#"(?m-u)^([ \t]*#[ \t]*include[ \t]*)(["<])([^">\n]+)[">]"#)
}

impl From<&Captures<'_>> for Include {
    fn from(found: &Captures) -> Self {
        Self {
            name: String::from_utf8_lossy(&found[3]).into(),
            is_quoted: &found[2] == b"\"",
        }
    }
}

pub fn list(source: &str) -> Vec<Include> {
    let found = pattern().captures_iter(source.as_bytes());
    found.map(|found| Include::from(&found)).collect()
}

/// Replaces what an `#include` names, quotes or brackets included, wherever `respell` gives a text.
pub fn rewrite(source: &[u8], respell: impl Fn(&Include) -> Option<String>) -> Vec<u8> {
    let rewritten = pattern().replace_all(source, |found: &Captures| {
        match respell(&Include::from(found)) {
            Some(spelling) => [&found[1], spelling.as_bytes()].concat(),
            None => found[0].to_vec(),
        }
    });
    rewritten.into_owned()
}

/// Respells each quoted `#include` that names one of `files` in another letter case, with
/// backslashes, or by a path that it had on its author's disk.
pub fn fix_spelling(root: &Path, files: &[PathBuf]) -> io::Result<()> {
    for file in files.iter().filter(|file| is_c_code(file)) {
        let source = fs::read(root.join(file))?;
        let fixed = rewrite(&source, |include| respell(root, files, file, include));
        if fixed != source {
            fs::write(root.join(file), fixed)?;
        }
    }
    Ok(())
}

fn respell(root: &Path, files: &[PathBuf], includer: &Path, include: &Include) -> Option<String> {
    let (folder, name) = (paths::folder_of(includer), &include.name);
    if !include.is_quoted || name.starts_with('/') || root.join(folder).join(name).is_file() {
        return None;
    }
    let parts: Vec<_> = (name.split(['/', '\\']))
        .filter(|part| !matches!(*part, "" | "." | ".."))
        .collect();
    // Folders are often lost in handing in, so shorter endings are tried too. `sys/time.h` is the
    // system's, though, whatever `time.h` the submission has.
    let shortest = if name.starts_with("sys/") {
        1
    } else {
        parts.len()
    };
    let nearest = (0..shortest).find_map(|skipped| {
        let ending: PathBuf = parts[skipped..].iter().collect();
        let like = files
            .iter()
            .filter(|file| paths::ends_with(file, &ending) && *file != includer);
        // Nearness comes first: the other program may have a file that is spelt this very way.
        like.min_by_key(|file| (paths::distance(folder, file), !file.ends_with(&ending)))
    })?;
    // The search path decides among files that are spelt right.
    let is_spelt_right = nearest.ends_with(name) && !name.contains('/');
    (!is_spelt_right).then(|| format!("\"{}\"", paths::relative(folder, nearest).display()))
}
