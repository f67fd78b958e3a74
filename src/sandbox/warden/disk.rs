//! Hands a scratch folder to a program, and measures what the program adds to it.

use std::collections::HashSet;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::path::{Path, PathBuf};
use std::{fs, io, ptr};

use rustix::fs::{AtFlags, FileType, Stat, stat, statvfs, unlinkat};

use super::processes::{Task, numbered};
use crate::sandbox::error::{Context, Failure};
use crate::sandbox::sys::{change_mode, change_owner, exempt, path_of};
use crate::sandbox::tree::{self, Entry};
use crate::sandbox::wire::Request;
use crate::sandbox::{Limit, Signal, Status};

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
    pub fn is_over(&self, processes: &[Task]) -> bool {
        let mut used = deleted_bytes(processes);
        let walked = tree::walk(self.scratch, &mut |entry| {
            used = used.saturating_add(size(&entry.stat));
            if used > self.allowed {
                return Err(io::ErrorKind::QuotaExceeded.into());
            }
            Ok(())
        });
        // Any other error is a race with the program, which may shut a folder as we open it.
        walked.is_err_and(|error| error.kind() == io::ErrorKind::QuotaExceeded)
    }

    /// Makes the folder safe for gridmark to read now that the run is over, and gives the run's
    /// status with what it wrote taken into account.
    ///
    /// A FIFO would hang a reader, and a link could lead it to what the program cannot read.
    pub fn settle(
        &self,
        status: Status,
        can_read: &dyn Fn(&Path) -> bool,
        all_executable: bool,
    ) -> Result<Status, Failure> {
        let is_harmless = |target: PathBuf| {
            target.starts_with(self.scratch) || (target.is_file() && can_read(&target))
        };
        let mut used = 0_u64;
        let walked = tree::walk(self.scratch, &mut |entry| {
            used = used.saturating_add(size(&entry.stat));
            match entry.kind() {
                FileType::Directory => Ok(()),
                FileType::RegularFile => {
                    add_rights(entry, if all_executable { 0o700 } else { 0o600 })
                }
                FileType::Symlink if target_of(entry).is_ok_and(is_harmless) => Ok(()),
                _ => Ok(unlinkat(entry.parent, entry.name, AtFlags::empty())?),
            }
        });
        let over = match walked {
            Err(error) if error.kind() == io::ErrorKind::QuotaExceeded => true,
            walked => walked
                .map(|()| used > self.allowed)
                .cannot(&format!("read {}", self.scratch.display()))?,
        };
        match status {
            Status::Exceeded(_) => Ok(status),
            _ if over || status == Status::Signalled(Signal(libc::SIGXFSZ)) => {
                Ok(Status::Exceeded(Limit::Disk))
            }
            _ => self.check_space(status).map(|()| status),
        }
    }

    /// Fails if the run may have been spoilt by a full disk.
    fn check_space(&self, status: Status) -> Result<(), Failure> {
        let disk = statvfs(self.scratch).cannot("measure the free space")?;
        let needed = match status {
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

/// Where a link leads. One through `/proc/self` would lead gridmark elsewhere, and is an error.
fn target_of(link: &Entry) -> io::Result<PathBuf> {
    // The fields of `open_how`: flags, mode and the rules of resolution.
    let how = [
        (libc::O_PATH | libc::O_CLOEXEC) as u64,
        0,
        libc::RESOLVE_NO_MAGICLINKS,
    ];
    let args = [
        link.parent.as_raw_fd() as usize,
        link.name.as_ptr() as usize,
        ptr::from_ref(&how) as usize,
        size_of_val(&how),
        0,
    ];
    // SAFETY: both pointers outlive the call, whose result is a new descriptor.
    let target = unsafe { OwnedFd::from_raw_fd(exempt(libc::SYS_openat2, args)? as RawFd) };
    fs::read_link(path_of(&target))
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
        fs::read_link(link)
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
