//! Where a suite's files are: in a folder, or inside this binary.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry};
use walkdir::WalkDir;

use super::{Place, SuiteError};

const LARGEST_FILE_MIB: u64 = 256;
const MOST_FILES: usize = 100_000;
const DEEPEST: usize = 16;

/// Folders compiled into the binary, each under its name.
pub type Embedded = &'static [(&'static str, &'static Dir<'static>)];

/// Paths in a source are relative to the suite's folder, and written with `/`.
#[derive(Clone, Debug)]
pub enum Source {
    Folder(PathBuf),
    Embedded { tree: Embedded, folder: String },
}

impl Source {
    /// The file's name in messages.
    pub fn place(&self, path: &str) -> Place {
        Place::file(match self {
            Self::Folder(folder) if path.is_empty() => folder.display().to_string(),
            Self::Folder(folder) => folder.join(path).display().to_string(),
            Self::Embedded { folder, .. } => format!("{folder}/{path}"),
        })
    }

    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::Folder(folder) => Some(folder),
            Self::Embedded { .. } => None,
        }
    }

    pub fn is_file(&self, path: &str) -> bool {
        match self {
            Self::Folder(folder) => folder.join(path).is_file(),
            Self::Embedded { .. } => matches!(self.entry(path), Some(DirEntry::File(_))),
        }
    }

    pub fn is_folder(&self, path: &str) -> bool {
        match self {
            Self::Folder(folder) => folder.join(path).is_dir(),
            Self::Embedded { .. } => matches!(self.entry(path), Some(DirEntry::Dir(_))),
        }
    }

    pub fn read(&self, path: &str) -> Result<Cow<'static, [u8]>, SuiteError> {
        let read = match (self, self.entry(path)) {
            (Self::Folder(folder), _) => read_bounded(&folder.join(path)).map(Cow::Owned),
            (_, Some(DirEntry::File(file))) => Ok(Cow::Borrowed(file.contents())),
            _ => Err(io::ErrorKind::NotFound.into()),
        };
        read.map_err(|error| self.place(path).error(format!("cannot be read: {error}")))
    }

    /// Every file below `path`, relative to it and sorted, but for hidden files and litter.
    pub fn files(&self, path: &str) -> Result<Vec<String>, SuiteError> {
        let mut files = Vec::new();
        match (self, self.entry(path)) {
            (Self::Folder(folder), _) => {
                files = walk(&folder.join(path)).map_err(|why| self.place(path).error(why))?;
            }
            (_, Some(DirEntry::Dir(top))) => {
                let mut folders = vec![top];
                while let Some(folder) = folders.pop() {
                    folders.extend(folder.dirs());
                    files.extend(folder.files().map(|file| relative(file.path(), top.path())));
                }
            }
            _ => return Err(self.place(path).error("there is no such folder")),
        }
        files.sort();
        Ok(files)
    }

    fn entry(&self, path: &str) -> Option<&'static DirEntry<'static>> {
        let Self::Embedded { tree, folder } = self else {
            return None;
        };
        let mut parts = Vec::new();
        for part in folder.split('/').chain(path.split('/')) {
            match part {
                "" | "." => {}
                ".." => _ = parts.pop()?,
                _ => parts.push(part),
            }
        }
        let (top, inside) = parts.split_first()?;
        let (_, folder) = tree.iter().find(|(name, _)| name == top)?;
        folder.get_entry(inside.join("/"))
    }
}

fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    if metadata.len() > LARGEST_FILE_MIB << 20 {
        let why = format!("it is larger than {LARGEST_FILE_MIB} MiB");
        return Err(io::Error::other(why));
    }
    let mut bytes = Vec::new();
    File::open(path)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn walk(top: &Path) -> Result<Vec<String>, String> {
    let is_litter = |name: &str| name.starts_with('.') || name == "__MACOSX";
    let entries = WalkDir::new(top)
        .follow_links(true)
        .into_iter()
        .filter_entry(|entry| {
            entry.depth() == 0 || !is_litter(&entry.file_name().to_string_lossy())
        });
    let mut files = Vec::new();
    for (seen, entry) in entries.enumerate() {
        let entry = entry.map_err(|error| format!("cannot be read: {error}"))?;
        if seen > MOST_FILES || entry.depth() > DEEPEST {
            return Err(format!(
                "a suite may hold {MOST_FILES} files, {DEEPEST} folders deep; this holds more"
            ));
        }
        if entry.file_type().is_file() {
            files.push(relative(entry.path(), top));
        }
    }
    Ok(files)
}

fn relative(path: &Path, top: &Path) -> String {
    let inside = path.strip_prefix(top).unwrap_or(path);
    inside.to_string_lossy().into_owned()
}
