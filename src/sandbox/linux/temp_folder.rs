//! A run's own `/tmp` or `/dev/shm`: a tmpfs over the machine's.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, Stat, fstat, fstatvfs};

use super::mount_calls::{Item, PASS_ONLY, attach, bind_read_only, make_folders, tmpfs};
use crate::sandbox::bypass::handle;
use crate::sandbox::disk::ENTRY_BYTES;

pub const TEMP_PATHS: [&str; 2] = ["/tmp", "/dev/shm"];

/// The kernel's cap lies this far past the disk limit, so that the monitor sees the limit passed.
const SPARE_BYTES: u64 = 1 << 20;

pub struct TempFolder {
    mount: OwnedFd,
    /// Where scratch folders are mounted, if that is in here. Through this handle it is writable.
    pub scratch_root: Option<OwnedFd>,
    /// The top folder, and the number of files, before any run.
    top: Stat,
    own_files: u64,
    /// A link in the top folder is the only item that a run can replace.
    has_top_link: bool,
}

impl TempFolder {
    /// Covers `path` with a folder that holds only those of `items` that belong below it.
    pub fn mount(
        path: &Path,
        limit: u64,
        items: &BTreeMap<PathBuf, Item>,
        scratch_root: &Path,
    ) -> io::Result<TempFolder> {
        let items = || items.iter().filter(|(item, _)| item.starts_with(path));
        let bytes = limit.saturating_add(SPARE_BYTES).min(u64::MAX / 2);
        let own_files: usize = items().map(|(item, _)| item.iter().count()).sum();
        let files = bytes / ENTRY_BYTES + own_files as u64;
        let (bytes, files) = (bytes.to_string(), files.to_string());
        let mount = tmpfs(&[("size", &bytes), ("nr_inodes", &files)])?;
        attach(&mount, path)?;

        let top_of = |inner: &Path| Some(path.join(inner.strip_prefix(path).ok()?.iter().next()?));
        let mut tops = BTreeSet::from_iter(top_of(scratch_root));
        let mut has_top_link = false;
        for (inner, item) in items() {
            item.create_at(inner)?;
            match (item, inner.parent() == Some(path)) {
                (Item::Link(_), true) => has_top_link = true,
                (Item::Mount(_), true) => {}
                _ => tops.extend(top_of(inner)),
            }
        }
        let open_scratch_root = || {
            make_folders(scratch_root, PASS_ONLY)?;
            handle(CWD, scratch_root)
        };
        let scratch_root = scratch_root.starts_with(path).then(open_scratch_root);
        // The folders that only lead to the items are not the run's to change.
        for top in tops {
            attach(&bind_read_only(&top)?, &top)?;
        }
        items().try_for_each(|(inner, item)| item.attach_at(inner))?;
        Ok(TempFolder {
            scratch_root: scratch_root.transpose()?,
            top: fstat(&mount)?,
            own_files: usage(&mount)?.0,
            has_top_link,
            mount,
        })
    }

    pub fn holds(&self, file: &Stat) -> bool {
        file.st_dev == self.top.st_dev
    }

    pub fn used_bytes(&self) -> u64 {
        // The scratch folder's mount point is ours too.
        let own_files = self.own_files + u64::from(self.scratch_root.is_some());
        let (files, bytes) = usage(&self.mount).unwrap_or_default();
        bytes.max(files.saturating_sub(own_files) * ENTRY_BYTES)
    }

    /// Whether it holds no trace of any run. No scratch folder may be mounted in it.
    pub fn is_untouched(&self) -> bool {
        let marks = |top: &Stat| {
            let times = (
                top.st_atime,
                top.st_atime_nsec,
                top.st_mtime,
                top.st_mtime_nsec,
            );
            (top.st_mode, times)
        };
        !self.has_top_link
            && usage(&self.mount).is_ok_and(|(files, _)| files == self.own_files)
            && fstat(&self.mount).is_ok_and(|now| marks(&now) == marks(&self.top))
    }
}

/// How many files a tmpfs holds, and how many bytes.
fn usage(mount: &OwnedFd) -> io::Result<(u64, u64)> {
    let usage = fstatvfs(mount)?;
    let blocks = usage.f_blocks - usage.f_bfree;
    Ok((usage.f_files - usage.f_ffree, blocks * usage.f_frsize))
}
