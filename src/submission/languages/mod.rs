//! One file for each language: how to read its sources, plan its build and carry the plan out.

pub mod c;
pub mod java;
pub mod python;
pub mod rust;

use std::io;
use std::path::{Path, PathBuf};

use super::language::{Language, is_header};
use super::paths;
use super::source::Sources;

/// Reads every source and header among `files`.
pub fn read(root: &Path, files: &[PathBuf]) -> io::Result<Sources> {
    let mut all = Vec::new();
    for file in files {
        let read = match Language::of(file) {
            Some(Language::C | Language::Cpp) => c::read,
            Some(Language::Rust) => rust::read,
            Some(Language::Java) => java::read,
            Some(Language::Python) => python::read,
            None if is_header(file) => c::read,
            None => continue,
        };
        all.push(read(file, &paths::read_text(&root.join(file))?));
    }
    python::settle_entries(&mut all);
    Ok(Sources::new(all))
}
