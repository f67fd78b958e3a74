//! Resolves every path that a suite names, and records it so that a copy can hold it.

use std::collections::{BTreeMap, BTreeSet};

use super::error::{Place, SuiteError};
use super::names::{below, join, split_path, stays_inside};
use super::source::Source;

/// The files and folders that a suite names, each with its path in a copy of the suite.
/// Listing the suite's folder would miss those that are hidden or lie outside it.
#[derive(Clone, Debug, Default)]
pub struct NamedPaths {
    in_copy: BTreeMap<String, String>,
    /// The values of `in_copy`, to look up.
    places: BTreeSet<String>,
    /// Files of an outside format that cases were made from.
    read: BTreeSet<String>,
}

impl NamedPaths {
    /// Checks that `path`, which is named at `place`, is there, and records it.
    pub fn resolve(
        &mut self,
        source: &Source,
        place: &Place,
        path: &str,
    ) -> Result<(), SuiteError> {
        if path.is_empty() || !source.exists(path) {
            let error = place.error(format!("there is no file {path}"));
            return Err(error.fix("Paths start from the suite's folder."));
        }
        if !self.in_copy.contains_key(path) {
            let in_copy = self.free_place(source, path);
            self.keep_as(path, &in_copy);
        }
        Ok(())
    }

    /// Records the words of a command that are paths. A folder counts only as its first word.
    pub fn resolve_command(
        &mut self,
        source: &Source,
        place: &Place,
        command: &str,
    ) -> Result<(), SuiteError> {
        let words = shlex::split(command).unwrap_or_default();
        for (index, word) in words.iter().enumerate() {
            if source.is_file(word) || (index == 0 && source.is_folder(word)) {
                self.resolve(source, place, word)?;
            }
        }
        Ok(())
    }

    /// Records a file that a copy must hold at a given path.
    pub fn keep_as(&mut self, path: &str, in_copy: &str) {
        self.in_copy.insert(path.to_owned(), in_copy.to_owned());
        self.places.insert(in_copy.to_owned());
    }

    /// Records a file of the suite's folder that a reader has used, if there is one.
    pub fn mark_read(&mut self, path: &str) {
        self.read.insert(path.to_owned());
    }

    pub fn was_read(&self, path: &str) -> bool {
        self.read.contains(path)
    }

    /// Where a copy holds `path`, if that is not where it is now.
    pub fn moved(&self, path: &str) -> Option<&str> {
        let in_copy = self.in_copy.get(path)?;
        (!stays_inside(path.trim_start_matches("./"))).then_some(in_copy)
    }

    /// Whether `path` is one of these, or lies in one.
    pub fn covers(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(slash, _)| &path[..slash]);
        folders.chain([path]).any(|path| self.places.contains(path))
    }

    /// Each path, with its place in a copy.
    pub fn iter(&self) -> impl Iterator<Item = (&String, &String)> {
        self.in_copy.iter().chain(self.read.iter().zip(&self.read))
    }

    fn free_place(&self, source: &Source, path: &str) -> String {
        // A flag gives an absolute path, even for a file of the suite's own.
        let top = source
            .folder()
            .filter(|_| path.starts_with('/'))
            .and_then(|folder| folder.canonicalize().ok());
        let inside = top.and_then(|top| below(top.to_str()?, path));
        let path = inside.unwrap_or(path);
        let (mut parts, mut is_outside) = (Vec::new(), path.starts_with('/'));
        for part in path.split('/') {
            match part {
                "" | "." => {}
                ".." => is_outside |= parts.pop().is_none(),
                _ => parts.push(part),
            }
        }
        let mut in_copy = parts.join("/");
        if path.starts_with('/') {
            in_copy = split_path(&in_copy).1.to_owned();
        }

        if is_outside {
            let is_taken =
                |path: &str| path.is_empty() || source.exists(path) || self.places.contains(path);
            while is_taken(&in_copy) {
                in_copy = join("outside", &in_copy).trim_end_matches('/').to_owned();
            }
        }
        in_copy
    }
}
