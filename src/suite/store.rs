//! Writes an expected output back into a suite's folder.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use toml_edit::DocumentMut;

use super::error::{Place, SuiteError};
use super::model::{Case, Suite};
use crate::text;

impl Suite {
    /// Stores `answer` in the file at `path`, or with no path in the case's entry. Says where.
    pub fn store_answer(
        &self,
        case: &Case,
        path: Option<&str>,
        answer: &[u8],
    ) -> Result<Place, SuiteError> {
        let list = format!("{}/cases.toml", self.groups[case.group].name);
        let (path, bytes) = match path {
            Some(path) => (path, answer.to_vec()),
            None => (
                &*list,
                self.with_inline_answer(&list, case, answer)?.into_bytes(),
            ),
        };
        let place = self.source.place(path);
        let folder = self
            .source
            .folder()
            .ok_or_else(|| place.error("is built in"))?;
        replace_file(&folder.join(path), &bytes)
            .map_err(|error| place.error(format!("cannot be written: {error}")))?;
        Ok(place)
    }

    /// The list of cases with one `stdout` changed, and its comments and layout as they were.
    fn with_inline_answer(
        &self,
        list: &str,
        case: &Case,
        answer: &[u8],
    ) -> Result<String, SuiteError> {
        let by_hand = |why: &str| {
            case.place
                .error(why)
                .fix("Remove its `stdout`, and record again into a file.")
        };
        let answer = str::from_utf8(answer).map_err(|_| by_hand("the new output is not UTF-8"))?;
        let document = text::decode(&self.source.read(list)?).parse::<DocumentMut>();
        let mut document = document.map_err(|error| by_hand(error.message()))?;
        let entries = document
            .get_mut("case")
            .and_then(|cases| cases.as_array_of_tables_mut());
        let is_it = |entry: &&mut toml_edit::Table| {
            entry.get("name").and_then(|n| n.as_str()) == Some(case.short_name())
        };
        let entry = entries.and_then(|entries| entries.iter_mut().find(is_it));
        let stdout = entry.and_then(|entry| entry.get_mut("stdout")?.as_value_mut());
        let stdout = stdout.ok_or_else(|| by_hand("this entry cannot be rewritten"))?;
        let comments = stdout.decor().clone();
        *stdout = answer.into();
        *stdout.decor_mut() = comments;
        Ok(document.to_string())
    }
}

/// All or nothing, so that a full disk cannot cost a golden.
fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mode =
        fs::metadata(path).map_or(fs::Permissions::from_mode(0o644), |old| old.permissions());
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new()
        .permissions(mode)
        .tempfile_in(folder)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}
