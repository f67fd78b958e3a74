//! A run's own mount namespace: an empty `/tmp` and `/dev/shm`, and the folders of `Job::mounts`.
//!
//! The supervisor itself moves into the namespace for the length of the run, so that a path means
//! the same to it as to the program. Leaving discards every mount.
//!
//! Landlock's rights to a folder reach all that is mounted below it. So of what the machine has in
//! those two folders, which often includes the scratch root, only what the run was granted is
//! mounted again, and all but its own scratch folder is read-only.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, Stat, StatxFlags, fstat, fstatvfs, stat, statx};
use rustix::process::{chroot, fchdir};

use super::files::Grant;
use super::mount_calls::{Item, PASS_ONLY, attach, bind, bind_read_only, make_folders, tmpfs};
use crate::sandbox::bypass::{exempt, handle};
use crate::sandbox::disk::ENTRY_BYTES;
use crate::sandbox::protocol::Request;

pub const TEMP_FOLDERS: [&str; 2] = ["/tmp", "/dev/shm"];

/// The kernel's cap on a temporary folder lies this far past the disk limit, so that the monitor
/// sees the limit passed.
const SPARE_BYTES: u64 = 1 << 20;

/// The mounts as gridmark sees them, to which the supervisor returns between runs.
pub struct HostView {
    namespace: File,
    root: OwnedFd,
    /// The real paths of those of `TEMP_FOLDERS` that exist.
    temp_folders: BTreeSet<PathBuf>,
}

impl HostView {
    /// Fails unless this machine allows every call that a `MountView` makes.
    pub fn open() -> io::Result<HostView> {
        let host = HostView {
            namespace: File::open("/proc/self/ns/mnt")?,
            root: handle(CWD, "/")?,
            temp_folders: TEMP_FOLDERS.iter().flat_map(fs::canonicalize).collect(),
        };
        host.restore()?;
        let mut trial = MountView::empty(&host)?;
        trial.mount_temp_folders(0, &BTreeMap::new())?;
        bind_read_only("/tmp".as_ref())?;
        drop(trial);
        Ok(host)
    }

    fn restore(&self) -> io::Result<()> {
        let namespace = self.namespace.as_raw_fd() as usize;
        // SAFETY: `setns` takes no pointer.
        unsafe {
            exempt(
                libc::SYS_setns,
                [namespace, libc::CLONE_NEWNS as usize, 0, 0, 0],
            )
        }?;
        // `setns` moves to the namespace's root, and gridmark may be in a chroot below that.
        change_root(&self.root)
    }

    /// The temporary folder below which `path` lies, if any.
    fn temp_folder_of(&self, path: &Path) -> Option<&PathBuf> {
        let holds = |folder: &&PathBuf| path.starts_with(folder) && path != *folder;
        self.temp_folders.iter().find(holds)
    }
}

/// The supervisor is in a run's namespace for as long as this lives.
pub struct MountView<'a> {
    host: &'a HostView,
    temporary: Vec<TempFolder>,
    /// The paths at which the run may write, besides its scratch folder, with their mounts' numbers.
    writable: Vec<(PathBuf, u64)>,
    stand_ins: Vec<(OwnedFd, Stat)>,
}

struct TempFolder {
    mount: OwnedFd,
    device: u64,
    /// How many files we made in it.
    own_files: u64,
}

impl<'a> MountView<'a> {
    /// `named` are the paths that the request lets the run read, and `grants` what they came to.
    pub fn enter(
        host: &'a HostView,
        request: &Request,
        named: &[&Path],
        grants: &[Grant],
    ) -> io::Result<Self> {
        let mut view = MountView::empty(host)?;
        let scratch = Path::new(&request.scratch);
        let mut in_temp = items_to_keep(host, scratch, named, grants)?;
        let mut elsewhere = BTreeMap::new();
        let mut writable: Vec<&Path> = host.temp_folders.iter().map(AsRef::as_ref).collect();
        for (path, folder) in &request.mounts {
            let (path, folder) = (Path::new(path), fs::canonicalize(folder)?);
            let mount = match folder.starts_with(scratch) {
                true => bind(&folder).inspect(|_| writable.push(path))?,
                false => bind_read_only(&folder)?,
            };
            if host.temp_folder_of(path).is_some() {
                in_temp.retain(|kept, _| !kept.starts_with(path));
                in_temp.insert(path.to_owned(), Item::Mount(mount));
            } else {
                elsewhere.insert(path, mount);
            }
        }
        for (path, mount) in elsewhere {
            view.make_mount_point(path)?;
            attach(&mount, path)?;
        }
        view.mount_temp_folders(request.limits.disk_bytes, &in_temp)?;
        for path in writable {
            let number = mount_number(handle(CWD, path.join("."))?)?;
            view.writable.push((path.to_owned(), number));
        }
        Ok(view)
    }

    fn empty(host: &'a HostView) -> io::Result<Self> {
        // SAFETY: `unshare` takes no pointer.
        unsafe { exempt(libc::SYS_unshare, [libc::CLONE_NEWNS as usize, 0, 0, 0, 0]) }?;
        Ok(MountView {
            host,
            temporary: Vec::new(),
            writable: Vec::new(),
            stand_ins: Vec::new(),
        })
    }

    /// Covers each temporary folder with a new one, which holds only `items`.
    fn mount_temp_folders(
        &mut self,
        limit: u64,
        items: &BTreeMap<PathBuf, Item>,
    ) -> io::Result<()> {
        let bytes = limit.saturating_add(SPARE_BYTES).min(u64::MAX / 2);
        let paths_made = items.keys().map(|path| path.iter().count() as u64);
        let files = bytes / ENTRY_BYTES + paths_made.sum::<u64>();
        let (bytes, files) = (bytes.to_string(), files.to_string());
        for folder in &self.host.temp_folders {
            let mount = tmpfs(&[("size", &bytes), ("nr_inodes", &files)])?;
            attach(&mount, folder)?;
            let items = || items.iter().filter(|(path, _)| path.starts_with(folder));
            let mut tops = BTreeSet::new();
            for (path, item) in items() {
                item.create_at(path)?;
                let mut above = path.ancestors().skip(1);
                tops.extend(above.find(|top| top.parent() == Some(folder)));
            }
            // The folders that only lead to the items are not the run's to change.
            for top in tops {
                attach(&bind_read_only(top)?, top)?;
            }
            items().try_for_each(|(path, item)| item.attach_at(path))?;
            let usage = fstatvfs(&mount)?;
            self.temporary.push(TempFolder {
                device: fstat(&mount)?.st_dev,
                own_files: usage.f_files - usage.f_ffree,
                mount,
            });
        }
        Ok(())
    }

    /// Makes a folder at `path` without changing the machine's files: the nearest folder that
    /// exists is replaced by a stand-in, in which its entries are mounted again.
    fn make_mount_point(&mut self, path: &Path) -> io::Result<()> {
        let nearest = path.ancestors().find(|folder| folder.is_dir());
        let Some(nearest) = nearest.filter(|&nearest| nearest != path) else {
            return Ok(());
        };
        let original = stat(nearest)?;
        let is_that = |(stand_in, _): &(OwnedFd, Stat)| {
            fstat(stand_in).is_ok_and(|root| root.st_dev == original.st_dev)
        };
        if !self.stand_ins.iter().any(is_that) {
            let nearest = nearest.canonicalize()?;
            // An entry that we cannot reach is of no use to the run either.
            let entries = fs::read_dir(&nearest).into_iter().flatten().flatten();
            let copy = |path: PathBuf| Some((Item::copy_of(&path, bind).ok()?, path));
            let items: Vec<_> = entries.filter_map(|entry| copy(entry.path())).collect();
            let stand_in = tmpfs(&[("size", "4096"), ("mode", "755")])?;
            attach(&stand_in, &nearest)?;
            if nearest.parent().is_none() {
                change_root(&stand_in)?;
            }
            for (item, path) in items {
                item.create_at(&path)?;
                item.attach_at(&path)?;
            }
            self.stand_ins.push((stand_in, original));
        }
        make_folders(path, PASS_ONLY)
    }

    pub fn writable_folders(&self) -> impl Iterator<Item = &Path> {
        self.writable.iter().map(|(path, _)| path.as_path())
    }

    /// Whether an open file lies in one of the writable folders. Its path would not tell: a file in
    /// the machine's `/tmp` has one of the same form.
    pub fn is_writable(&self, file: impl AsFd) -> bool {
        mount_number(file).is_ok_and(|found| self.writable.iter().any(|(_, own)| *own == found))
    }

    /// Each folder that stands in for another, and that other.
    pub fn stand_ins(&self) -> &[(OwnedFd, Stat)] {
        &self.stand_ins
    }

    pub fn is_temporary(&self, file: &Stat) -> bool {
        let mut folders = self.temporary.iter();
        folders.any(|folder| folder.device == file.st_dev)
    }

    /// What the run holds in its temporary folders.
    pub fn temporary_bytes(&self) -> u64 {
        let used = |folder: &TempFolder| {
            let usage = fstatvfs(&folder.mount).ok()?;
            let files = (usage.f_files - usage.f_ffree).saturating_sub(folder.own_files);
            Some(((usage.f_blocks - usage.f_bfree) * usage.f_frsize).max(files * ENTRY_BYTES))
        };
        self.temporary.iter().filter_map(used).sum()
    }
}

impl Drop for MountView<'_> {
    fn drop(&mut self) {
        // A supervisor that stayed here would check this run's links against the wrong files.
        if self.host.restore().is_err() {
            std::process::abort();
        }
    }
}

/// What must still be seen in the temporary folders once they are covered, by path.
fn items_to_keep(
    host: &HostView,
    scratch: &Path,
    named: &[&Path],
    grants: &[Grant],
) -> io::Result<BTreeMap<PathBuf, Item>> {
    let mut paths = BTreeSet::from([scratch.to_owned()]);
    paths.extend(grants.iter().map(|grant| grant.path.clone()));
    // A granted path has no link in it.
    let indirect: Vec<_> = named
        .iter()
        .filter(|&&path| !paths.contains(path))
        .collect();
    for path in indirect {
        add_links_on_the_way(path, &mut paths);
    }
    let mut items = BTreeMap::new();
    let mut mounted: Option<&Path> = None;
    for path in paths.iter().filter(|p| host.temp_folder_of(p).is_some()) {
        if mounted.is_some_and(|folder| path.starts_with(folder)) {
            continue;
        }
        let mut own_grants = grants.iter().filter(|grant| grant.path == *path);
        let item = if path == scratch {
            Item::Mount(bind(path)?)
        } else if own_grants.any(Grant::only_lists) {
            Item::Folder
        } else {
            Item::copy_of(path, bind_read_only)?
        };
        if matches!(item, Item::Mount(_)) {
            mounted = Some(path);
        }
        items.insert(path.clone(), item);
    }
    Ok(items)
}

/// Adds the real path of each link that is followed in opening `path`.
fn add_links_on_the_way(path: &Path, links: &mut BTreeSet<PathBuf>) {
    for part in path.ancestors() {
        if let (Ok(target), Some(parent), Some(name)) =
            (fs::read_link(part), part.parent(), part.file_name())
            && let Ok(parent) = parent.canonicalize()
            && links.insert(parent.join(name))
        {
            add_links_on_the_way(&parent.join(target), links);
        }
    }
}

fn mount_number(file: impl AsFd) -> io::Result<u64> {
    Ok(statx(file, c"", AtFlags::EMPTY_PATH, StatxFlags::MNT_ID)?.stx_mnt_id)
}

fn change_root(folder: impl AsFd) -> io::Result<()> {
    fchdir(folder)?;
    Ok(chroot(".")?)
}
