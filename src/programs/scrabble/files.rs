//! The files that the programs read and write: on disk, or in memory for tests and fuzzers.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

pub trait Files {
    /// Fails, without reading on, once the file proves larger than `limit_mib`.
    fn read(&self, path: &Path, limit_mib: u64) -> io::Result<Vec<u8>>;
    /// Leaves either the old content or all of the new.
    fn write(&mut self, path: &Path, content: &[u8]) -> io::Result<()>;
    fn remove(&mut self, path: &Path) -> io::Result<()>;
    fn is_file(&self, path: &Path) -> bool;
    fn is_folder(&self, path: &Path) -> bool;
    /// The names in the working folder.
    fn list(&self) -> Vec<PathBuf>;
}

/// `zoo.txt` and `.bak` make `zoo.txt.bak`.
pub(super) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

fn read_up_to(source: impl Read, limit_mib: u64) -> io::Result<Vec<u8>> {
    let limit = limit_mib << 20;
    let mut bytes = Vec::new();
    if source.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::other(format!("it is over {limit_mib} MiB")));
    }
    Ok(bytes)
}

/// The real file system.
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path, limit_mib: u64) -> io::Result<Vec<u8>> {
        if path.is_dir() {
            return Err(io::Error::other("it is a folder"));
        }
        read_up_to(File::open(path)?, limit_mib)
    }

    fn write(&mut self, path: &Path, content: &[u8]) -> io::Result<()> {
        if path.is_dir() {
            return Err(io::Error::other("it is a folder"));
        }
        // Renaming over a link would replace the link, and not the file that it names.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let old = fs::metadata(&path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        // `create_new` gives the usual permissions, where a temporary file's would be private.
        let mut file =
            tempfile::Builder::new().make_in(folder_of(&path), |name| File::create_new(name))?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file_mut().write_all(content)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    }

    fn remove(&mut self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn list(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(".").into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name().into()).collect()
    }
}

/// A working folder with no folders in it, which exists only in memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Memory(pub BTreeMap<PathBuf, Vec<u8>>);

impl Files for Memory {
    fn read(&self, path: &Path, limit_mib: u64) -> io::Result<Vec<u8>> {
        let content = self.0.get(path).ok_or(io::ErrorKind::NotFound)?;
        read_up_to(content.as_slice(), limit_mib)
    }

    fn write(&mut self, path: &Path, content: &[u8]) -> io::Result<()> {
        self.0.insert(path.to_owned(), content.to_vec());
        Ok(())
    }

    fn remove(&mut self, path: &Path) -> io::Result<()> {
        self.0.remove(path).ok_or(io::ErrorKind::NotFound)?;
        Ok(())
    }

    fn is_file(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    fn is_folder(&self, path: &Path) -> bool {
        path == Path::new(".")
    }

    fn list(&self) -> Vec<PathBuf> {
        self.0.keys().cloned().collect()
    }
}
