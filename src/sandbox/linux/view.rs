//! Sets up the mounts that a run sees: an empty `/tmp` and `/dev/shm`, and those of `Job::mounts`.
//!
//! Landlock's rights to a folder reach all that is mounted below it. So of what the machine has in
//! those two folders, which often includes the scratch root, only what the run was granted is
//! mounted again, and all but its own scratch folder is read-only.

use std::collections::{BTreeMap, BTreeSet};
use std::os::fd::{AsFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::fs::{AtFlags, CWD, Stat, StatxFlags, fstat, stat, statx};

use super::files::Grant;
use super::mount_calls::{
    Item, PASS_ONLY, attach, bind, bind_read_only, change_root, make_folders, tmpfs,
};
use super::temp_folder::TempFolder;
use crate::sandbox::bypass::handle;
use crate::sandbox::protocol::Request;

#[derive(Default)]
pub struct View {
    pub temp_folders: Vec<TempFolder>,
    /// The paths at which the run may write, besides its scratch folder, with their mounts' numbers.
    writable: Vec<(PathBuf, u64)>,
    stand_ins: Vec<(OwnedFd, Stat)>,
}

impl View {
    /// Changes the calling process's mounts, and leaves the scratch folder for it to attach.
    ///
    /// `named` are the paths that the request lets the run read, and `grants` what they came to.
    pub fn mount(
        temp_paths: &[PathBuf],
        request: &Request,
        named: &[&Path],
        grants: &[&Grant],
    ) -> io::Result<View> {
        let scratch = Path::new(&request.scratch);
        let is_in_temp = |path: &Path| {
            let parent = path.parent().unwrap_or(path);
            temp_paths.iter().any(|folder| parent.starts_with(folder))
        };
        let mut in_temp = items_to_keep(named, grants, is_in_temp)?;
        let mut elsewhere = BTreeMap::new();
        let mut writable: Vec<&Path> = temp_paths.iter().map(AsRef::as_ref).collect();
        for (path, folder) in &request.mounts {
            let (path, folder) = (Path::new(path), fs::canonicalize(folder)?);
            let mount = match folder.starts_with(scratch) {
                true => bind(&folder).inspect(|_| writable.push(path))?,
                false => bind_read_only(&folder)?,
            };
            if is_in_temp(path) {
                in_temp.retain(|kept, _| !kept.starts_with(path));
                in_temp.insert(path.to_owned(), Item::Mount(mount));
            } else {
                elsewhere.insert(path, mount);
            }
        }

        let mut view = View::default();
        for (path, mount) in elsewhere {
            view.make_mount_point(path)?;
            attach(&mount, path)?;
        }
        let scratch_root = scratch.parent().unwrap_or(scratch);
        for path in temp_paths {
            let limit = request.limits.disk_bytes;
            let folder = TempFolder::mount(path, limit, &in_temp, scratch_root)?;
            view.temp_folders.push(folder);
        }
        for path in writable {
            let number = mount_number(handle(CWD, path.join("."))?)?;
            view.writable.push((path.to_owned(), number));
        }
        Ok(view)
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
        self.temp_folders.iter().any(|folder| folder.holds(file))
    }

    /// What the run holds in its temporary folders.
    pub fn temporary_bytes(&self) -> u64 {
        self.temp_folders.iter().map(TempFolder::used_bytes).sum()
    }
}

/// What must still be seen in the temporary folders once they are covered, by path.
fn items_to_keep(
    named: &[&Path],
    grants: &[&Grant],
    is_in_temp: impl Fn(&Path) -> bool,
) -> io::Result<BTreeMap<PathBuf, Item>> {
    let mut links = BTreeSet::new();
    for path in named {
        add_links_on_the_way(path, &mut links);
    }
    let mut paths: BTreeMap<&Path, bool> = links.iter().map(|link| (&**link, false)).collect();
    for grant in grants {
        *paths.entry(&grant.path).or_default() |= grant.only_lists();
    }
    let mut items = BTreeMap::new();
    let mut mounted: Option<&Path> = None;
    for (path, only_listed) in paths {
        if !is_in_temp(path) || mounted.is_some_and(|folder| path.starts_with(folder)) {
            continue;
        }
        let item = match only_listed {
            true => Item::Folder(0o555),
            false => Item::copy_of(path, bind_read_only)?,
        };
        if matches!(item, Item::Mount(_)) {
            mounted = Some(path);
        }
        items.insert(path.to_owned(), item);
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
