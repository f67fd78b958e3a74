//! Walks and removes folders that a stranger's program has filled, and may still be changing.
//!
//! Everything goes through descriptors, so no symbolic link is ever followed, and a folder whose
//! mode shuts us out is opened up.

use std::ffi::{CStr, CString};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;
use std::{fs, io};

use rustix::fs::{
    AtFlags, CWD, Dir, FileType, Mode, OFlags, Stat, fstat, openat, renameat, statat, unlinkat,
};
use rustix::io::Errno;
use rustix::path::Arg;

use super::sys::change_mode;

/// How many folders deep a walk goes, with a descriptor open for each.
const MAX_DEPTH: usize = 100;

/// A file, folder or link that a walk has met.
pub struct Entry<'a> {
    pub parent: BorrowedFd<'a>,
    pub name: &'a CStr,
    pub stat: Stat,
}

impl Entry<'_> {
    pub fn kind(&self) -> FileType {
        FileType::from_raw_mode(self.stat.st_mode)
    }

    pub fn handle(&self) -> io::Result<OwnedFd> {
        handle(self.parent, self.name)
    }
}

fn handle(parent: BorrowedFd, name: impl Arg) -> io::Result<OwnedFd> {
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(openat(parent, name, flags, Mode::empty())?)
}

/// Opens a folder, first giving its owner every right to it.
fn enter(parent: BorrowedFd, name: &CStr) -> io::Result<Dir> {
    let folder = handle(parent, name)?;
    let mode = fstat(&folder)?.st_mode;
    if FileType::from_raw_mode(mode).is_dir() && mode & 0o700 != 0o700 {
        change_mode(&folder, mode | 0o700)?;
    }
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
    Ok(Dir::new(openat(&folder, c".", flags, Mode::empty())?)?)
}

fn next_name(folder: &mut Dir) -> io::Result<Option<CString>> {
    while let Some(entry) = folder.read().transpose()? {
        if ![c".", c".."].contains(&entry.file_name()) {
            return Ok(Some(entry.file_name().to_owned()));
        }
    }
    Ok(None)
}

/// Visits `root` and all below it, parents first, skipping whatever vanishes meanwhile.
/// Folders nested past `MAX_DEPTH` give `QuotaExceeded`.
pub fn walk(root: &Path, visit: &mut dyn FnMut(&Entry) -> io::Result<()>) -> io::Result<()> {
    walk_from(CWD, &root.as_cow_c_str()?, 0, visit)
}

fn walk_from(
    parent: BorrowedFd,
    name: &CStr,
    depth: usize,
    visit: &mut dyn FnMut(&Entry) -> io::Result<()>,
) -> io::Result<()> {
    let stat = statat(parent, name, AtFlags::SYMLINK_NOFOLLOW)?;
    let entry = Entry { parent, name, stat };
    visit(&entry)?;
    if !entry.kind().is_dir() {
        return Ok(());
    }
    if depth == MAX_DEPTH {
        return Err(io::ErrorKind::QuotaExceeded.into());
    }
    let mut folder = enter(parent, name)?;
    while let Some(name) = next_name(&mut folder)? {
        use io::ErrorKind::{NotADirectory, NotFound};
        match walk_from(folder.fd()?, &name, depth + 1, visit) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => {}
            result => result?,
        }
    }
    Ok(())
}

/// Removes a folder of any depth, with two descriptors: each round empties the top folder's
/// subfolders by moving their own subfolders up beside them.
pub fn remove(root: &Path) -> io::Result<()> {
    let mut moved = 0_u64;
    loop {
        match fs::remove_dir(root) {
            Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => {}
            result => return result,
        }
        let mut top = enter(CWD, &root.as_cow_c_str()?)?;
        while let Some(name) = next_name(&mut top)? {
            let top = top.fd()?;
            if unlink(top, &name)? {
                continue;
            }
            let mut folder = enter(top, &name)?;
            while let Some(inner) = next_name(&mut folder)? {
                if !unlink(folder.fd()?, &inner)? {
                    hoist(folder.fd()?, &inner, top, &mut moved)?;
                }
            }
            unlink(top, &name)?;
        }
    }
}

/// Removes anything but a folder with something in it, and says whether it did.
fn unlink(parent: BorrowedFd, name: &CStr) -> io::Result<bool> {
    let result = match unlinkat(parent, name, AtFlags::empty()) {
        Err(Errno::ISDIR) => unlinkat(parent, name, AtFlags::REMOVEDIR),
        result => result,
    };
    match result {
        Ok(()) | Err(Errno::NOENT) => Ok(true),
        Err(Errno::NOTEMPTY) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

/// Moves a folder into `top`, under the first number that is free.
fn hoist(parent: BorrowedFd, name: &CStr, top: impl AsFd, number: &mut u64) -> io::Result<()> {
    // Moving a folder rewrites its `..`, which takes the right to write in it.
    enter(parent, name)?;
    loop {
        *number += 1;
        match renameat(parent, name, &top, number.to_string()) {
            Err(Errno::NOTEMPTY | Errno::EXIST | Errno::NOTDIR) => {}
            result => return Ok(result?),
        }
    }
}
