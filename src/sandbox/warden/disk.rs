//! Hands a scratch folder to a program, and measures what the program adds to it.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use rustix::fs::{FileType, Stat, stat, statvfs};

use super::processes::{Task, numbered};
use crate::sandbox::Status;
use crate::sandbox::error::{Context, Failure};
use crate::sandbox::sys::{change_mode, change_owner};
use crate::sandbox::tree::{self, Entry};
use crate::sandbox::wire::Request;

/// The least that an entry costs, so that a flood of empty files meets the limit too.
const ENTRY_BYTES: u64 = 4096;

/// With less room than this, a program that fails may have failed for want of it.
const LOW_SPACE_BYTES: u64 = 8 << 20;

pub struct Disk<'a> {
    scratch: &'a Path,
    /// What the folder may hold: what it was given, and the limit.
    allowed: u64,
}

impl<'a> Disk<'a> {
    /// Lets the program change all that is in its folder, as `owner` if it runs as another user.
    pub fn prepare(request: &'a Request, owner: Option<(u32, u32)>) -> Result<Self, Failure> {
        let scratch = Path::new(&request.scratch);
        let mut allowed = request.limits.disk_bytes;
        tree::walk(scratch, &mut |entry| {
            allowed = allowed.saturating_add(size(&entry.stat));
            if let Some((uid, gid)) = owner.filter(|&(uid, _)| uid != entry.stat.st_uid) {
                change_owner(entry.handle()?, uid, gid)?;
            }
            add_rights(entry, 0o600)
        })
        .cannot(&format!("prepare {}", scratch.display()))?;
        Ok(Disk { scratch, allowed })
    }

    /// Whether the folder holds too much, counting deleted files that `processes` keep open.
    pub fn is_over(&self, processes: &[Task]) -> Result<bool, Failure> {
        let mut used = deleted_bytes(processes);
        let walked = tree::walk(self.scratch, &mut |entry| {
            used = used.saturating_add(size(&entry.stat));
            if used > self.allowed {
                return Err(io::ErrorKind::QuotaExceeded.into());
            }
            Ok(())
        });
        match walked {
            Ok(()) => Ok(false),
            Err(error) if error.kind() == io::ErrorKind::QuotaExceeded => Ok(true),
            // A running program can shut a folder again just as we open it.
            Err(_) if !processes.is_empty() => Ok(false),
            Err(error) => Err(error).cannot(&format!("measure {}", self.scratch.display())),
        }
    }

    /// Fails if the run may have been spoilt by a full disk.
    pub fn check_space(&self, status: Status) -> Result<(), Failure> {
        let disk = statvfs(self.scratch).cannot("measure the free space")?;
        let needed = match status {
            Status::Exceeded(_) => return Ok(()),
            Status::Exited(0) => ENTRY_BYTES,
            _ => LOW_SPACE_BYTES,
        };
        let no_blocks = disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < needed;
        let no_inodes = disk.f_files > 0 && disk.f_favail < needed / ENTRY_BYTES;
        if no_blocks || no_inodes {
            return Err(Failure::Machine(format!(
                "the disk that holds {} is full: free some space, or set TMPDIR to another folder",
                self.scratch.display()
            )));
        }
        Ok(())
    }
}

/// Adds permission bits to a file or a folder.
pub fn add_rights(entry: &Entry, rights: u32) -> io::Result<()> {
    let mode = entry.stat.st_mode;
    if mode & rights == rights || entry.kind() == FileType::Symlink {
        return Ok(());
    }
    change_mode(entry.handle()?, mode | rights)
}

/// By length, not blocks, so that a file costs the same on every file system.
fn size(stat: &Stat) -> u64 {
    match FileType::from_raw_mode(stat.st_mode) {
        FileType::RegularFile => (stat.st_size as u64).max(ENTRY_BYTES),
        _ => ENTRY_BYTES,
    }
}

fn deleted_bytes(processes: &[Task]) -> u64 {
    // Standard input is a deleted file too, but it is ours, and lies on no disk.
    let is_ours = |link: &str| {
        std::fs::read_link(link)
            .is_ok_and(|path| path.as_os_str().as_encoded_bytes().starts_with(b"/memfd:"))
    };
    let mut seen = HashSet::new();
    let mut bytes = 0_u64;
    for process in processes {
        let folder = format!("/proc/{}/fd", process.id);
        for fd in numbered::<u32>(&folder) {
            let link = format!("{folder}/{fd}");
            if let Ok(file) = stat(&link)
                && file.st_nlink == 0
                && !is_ours(&link)
                && seen.insert((file.st_dev, file.st_ino))
            {
                bytes = bytes.saturating_add(size(&file));
            }
        }
    }
    bytes
}
