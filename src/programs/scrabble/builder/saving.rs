//! Where a board goes, and how it gets there without losing anything.

use std::io;
use std::path::{Path, PathBuf};

use thiserror::Error;

use super::dictionary::Dictionary;
use crate::programs::scrabble::files::{Files, folder_of, with_suffix};
use crate::programs::scrabble::text::{quoted, shown};
use crate::programs::scrabble::{Board, board_file};

/// Leaves room for `.draft.bak` within the 255 bytes that file systems allow.
const LONGEST_NAME: usize = 200;
/// The largest file that a save will back up and replace.
const LARGEST_BACKUP_MIB: u64 = 64;

/// The file for a finished board, and the one for its draft.
pub struct Destination {
    pub board: PathBuf,
    pub draft: PathBuf,
    /// Whether the draft is this board's own, and so needs no backup and can go once it is saved.
    owns_draft: bool,
}

#[derive(Debug, Error)]
#[error("cannot write {}: {}", shown(.0), .1)]
pub struct WriteError(PathBuf, io::Error);

impl Destination {
    /// For a new board called `name`, whose `.txt` is optional.
    pub fn named(name: &str, files: &dyn Files, dictionary: &Dictionary) -> Result<Self, String> {
        let is_unreadable = |c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER;
        if name.contains(is_unreadable) || name.ends_with(['/', '\\', '.']) {
            return Err(format!("{} cannot be the name of a file", quoted(name)));
        }
        if name.len() > LONGEST_NAME {
            return Err(format!("a name has at most {LONGEST_NAME} bytes"));
        }
        let path = Path::new(name);
        let destination = if has_extension(path, "txt") {
            Self::of_file(path)
        } else {
            Self::of_file(&with_suffix(path, ".txt"))
        };
        let (board, folder) = (&destination.board, folder_of(path));
        if !files.is_folder(folder) {
            Err(format!("there is no folder named {}", shown(folder)))
        } else if files.is_folder(board) {
            Err(format!("{} is a folder", shown(board)))
        } else if dictionary.claims(board) {
            Err(format!("{} is the dictionary's name", shown(board)))
        } else {
            Ok(destination)
        }
    }

    /// For the board in a saved file or a draft.
    pub fn of_file(path: &Path) -> Self {
        let is_draft = has_extension(path, "draft");
        let (board, draft) = if is_draft {
            (path.with_extension("txt"), path.to_owned())
        } else {
            (path.to_owned(), path.with_extension("draft"))
        };
        Self {
            board,
            draft,
            owns_draft: is_draft,
        }
    }

    /// Saves a finished board, and gives the backup's name if it replaced another file.
    pub fn save(
        &mut self,
        files: &mut dyn Files,
        board: &Board,
    ) -> Result<Option<PathBuf>, WriteError> {
        let backup = replace(files, &self.board, board_file::write(board).as_bytes())?;
        self.discard_draft(files);
        Ok(backup)
    }

    /// Saves an unfinished board, and gives the backup's name if it replaced another's draft.
    pub fn save_draft(
        &mut self,
        files: &mut dyn Files,
        board: &Board,
    ) -> Result<Option<PathBuf>, WriteError> {
        let content = board_file::write(board);
        if self.owns_draft {
            return write(files, &self.draft, content.as_bytes()).map(|()| None);
        }
        let backup = replace(files, &self.draft, content.as_bytes())?;
        self.owns_draft = true;
        Ok(backup)
    }

    pub fn discard_draft(&mut self, files: &mut dyn Files) {
        if self.owns_draft {
            // A draft that stays behind does no harm.
            let _ = files.remove(&self.draft);
        }
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Writes a file, after copying any different content of it to a backup.
fn replace(
    files: &mut dyn Files,
    path: &Path,
    content: &[u8],
) -> Result<Option<PathBuf>, WriteError> {
    if !files.is_file(path) {
        return write(files, path, content).map(|()| None);
    }
    let old = files
        .read(path, LARGEST_BACKUP_MIB)
        .map_err(|error| WriteError(path.to_owned(), error))?;
    // Saving the same board twice must not push out the backup of an earlier one.
    if old == content {
        return Ok(None);
    }
    let backup = with_suffix(path, ".bak");
    write(files, &backup, &old)?;
    write(files, path, content)?;
    Ok(Some(backup))
}

fn write(files: &mut dyn Files, path: &Path, content: &[u8]) -> Result<(), WriteError> {
    files
        .write(path, content)
        .map_err(|error| WriteError(path.to_owned(), error))
}
