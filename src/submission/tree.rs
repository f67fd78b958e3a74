//! Small operations on a folder of files that is ours to change.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

pub use crate::tree::files;

/// Writes a file and the folders above it. A script becomes executable, as archives forget that.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder_of(path))?;
    fs::write(path, bytes)?;
    if bytes.starts_with(b"#!") {
        make_executable(path)?;
    }
    Ok(())
}

pub fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, fs::Permissions::from_mode(0o755))
}

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// A file's first bytes, which tell its kind.
pub fn magic(path: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path)?.take(8).read_to_end(&mut start)?;
    Ok(start)
}

pub fn read_text(path: &Path) -> io::Result<String> {
    Ok(crate::text::decode(&fs::read(path)?))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// A file's name, in lower case.
pub fn lower_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().to_lowercase()
}

/// Whether `path` ends with the components of `ending`, in any letter case.
pub fn ends_with(path: &Path, ending: &Path) -> bool {
    let lower = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
    lower(path).ends_with(lower(ending))
}

/// The deepest folder that holds all of `files`.
pub fn common_folder<'a>(files: impl IntoIterator<Item = &'a Path>) -> PathBuf {
    let folders = files.into_iter().map(folder_of);
    let common = folders.reduce(|a, b| a.ancestors().find(|up| b.starts_with(up)).unwrap_or(a));
    common.unwrap_or(Path::new("")).to_owned()
}

/// Orders files by how near they lie to a folder: inside it first, then the less deep.
pub fn distance(folder: &Path, file: &Path) -> (usize, usize) {
    let steps_up = folder.ancestors().take_while(|up| !file.starts_with(up));
    (steps_up.count(), file.components().count())
}

/// A few paths, for a message.
pub fn listed<'a>(paths: impl IntoIterator<Item = &'a Path>) -> String {
    const MOST: usize = 6;
    let names: Vec<_> = paths.into_iter().map(Path::to_string_lossy).collect();
    match names.len().checked_sub(MOST) {
        Some(more @ 1..) => format!("{} and {more} more", names[..MOST].join(", ")),
        _ => names.join(", "),
    }
}
