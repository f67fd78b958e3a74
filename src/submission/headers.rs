//! Lets `#include` lines written on Windows or macOS find their files, and supplies stand-ins.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::languages::Language;
use super::{Unjudged, tree};
use crate::suite::Recipe;

static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^([ \t]*#[ \t]*include[ \t]*)(["<])([^">\n]+)[">]"#)
        .expect("the pattern is valid")
});

pub fn is_header(path: &Path) -> bool {
    let name = tree::lower_name(path);
    [".h", ".hpp", ".hh", ".hxx", ".tpp", ".inl"]
        .iter()
        .any(|ending| name.ends_with(ending))
}

pub fn quoted_includes(source: &str) -> Vec<String> {
    let includes = INCLUDE.captures_iter(source.as_bytes());
    let quoted = includes.filter(|include| &include[2] == b"\"");
    quoted
        .map(|include| String::from_utf8_lossy(&include[3]).into())
        .collect()
}

/// Respells each `#include` that names a file in another letter case or with backslashes.
pub fn mend_includes(root: &Path, files: &[PathBuf], recipe: &Recipe) -> io::Result<()> {
    let is_code = |file: &&PathBuf| {
        is_header(file) || matches!(Language::of(file), Some(Language::C | Language::Cpp))
    };
    for file in files.iter().filter(is_code) {
        let source = fs::read(root.join(file))?;
        let mended = INCLUDE.replace_all(&source, |include: &Captures| {
            let name = String::from_utf8_lossy(&include[3]);
            match respell(root, files, recipe, file, &name, &include[2] == b"\"") {
                Some(spelling) => [&include[1], spelling.as_bytes()].concat(),
                None => include[0].to_vec(),
            }
        });
        fs::write(root.join(file), mended)?;
    }
    Ok(())
}

fn respell(
    root: &Path,
    files: &[PathBuf],
    recipe: &Recipe,
    includer: &Path,
    name: &str,
    quoted: bool,
) -> Option<String> {
    let folder = tree::folder_of(includer);
    if quoted {
        if root.join(folder).join(name).is_file() || name.starts_with('/') {
            return None;
        }
        let parts = name
            .split(['/', '\\'])
            .filter(|part| !matches!(*part, "" | "." | ".."));
        let ending: PathBuf = parts.collect();
        let like = files
            .iter()
            .filter(|file| tree::ends_with(file, &ending) && *file != includer);
        let nearest =
            like.min_by_key(|file| (!file.ends_with(&ending), tree::distance(folder, file)));
        match nearest {
            // The search path decides among files that are spelt right.
            Some(file) if file.ends_with(name) && !name.contains('/') => return None,
            Some(file) => return Some(format!("\"{}\"", root.join(file).display())),
            None => {}
        }
    }
    let is_own = files.iter().any(|file| file.ends_with(name));
    let lower_case = name.to_lowercase().replace('\\', "/");
    (recipe.headers.is_some() && !is_own && lower_case != name).then(|| format!("<{lower_case}>"))
}

/// Compiler flags for every source, and for C++ alone.
#[derive(Default)]
pub struct Flags {
    pub all: Vec<OsString>,
    pub cpp_only: Vec<OsString>,
}

/// Writes the suite's stand-in headers into the build's scratch folder.
pub fn install(scratch: &Path, recipe: &Recipe) -> io::Result<Flags> {
    let folder = scratch.join("stand-ins");
    let mut flags = Flags::default();
    for (name, bytes) in &recipe.stand_ins {
        tree::write(&folder.join(name), bytes)?;
    }
    if recipe.headers.is_some() {
        flags.all = vec!["-isystem".into(), folder.clone().into()];
    }
    if let Some(prelude) = &recipe.prelude {
        flags.cpp_only = vec!["-include".into(), folder.join(prelude).into()];
    }
    Ok(flags)
}

/// A build that fails on a Windows name which the stand-ins lack may be sound on Windows.
pub fn check_symbols(log: &str) -> Result<(), Unjudged> {
    static MISSING: LazyLock<regex::Regex> = LazyLock::new(|| {
        let pattern = r"error: ['‘]([A-Z][A-Z_]{3,}|(?:Get|Set|Read|Write|Fill|Flush)[A-Z]\w+|_\w+|\w+_s)['’] (?:was not declared|does not name|has not been declared)";
        regex::Regex::new(pattern).expect("the pattern is valid")
    });
    match MISSING.captures(log) {
        Some(found) => Err(Unjudged::new(
            format!(
                "the program uses {}, which the stand-in headers lack",
                &found[1]
            ),
            "Declare it in a copy of the suite's headers (gridmark new DIR --from SUITE).",
        )),
        None => Ok(()),
    }
}
