//! Makes mounts and attaches them. A mount is made first, from the file system as it then is, and
//! can be attached after its source has been covered.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, FileType, Mode, fstat, mknodat};
use rustix::mount::{
    FsMountFlags, FsOpenFlags, MountAttrFlags, MoveMountFlags, OpenTreeFlags, fsconfig_create,
    fsconfig_set_string, fsmount, fsopen, move_mount, open_tree,
};
use rustix::process::{chroot, fchdir};

use crate::sandbox::sys::check;

/// A folder that can be passed through, and neither listed nor changed.
pub const PASS_ONLY: u32 = 0o111;

/// A new, empty file system in memory.
pub fn tmpfs(options: &[(&str, &str)]) -> io::Result<OwnedFd> {
    let context = fsopen("tmpfs", FsOpenFlags::FSOPEN_CLOEXEC)?;
    for &(name, value) in options {
        fsconfig_set_string(&context, name, value)?;
    }
    fsconfig_create(&context)?;
    let attributes = MountAttrFlags::MOUNT_ATTR_NOSUID | MountAttrFlags::MOUNT_ATTR_NODEV;
    Ok(fsmount(
        &context,
        FsMountFlags::FSMOUNT_CLOEXEC,
        attributes,
    )?)
}

/// A bind mount of a file or a folder, with the mounts below it.
pub fn bind(source: &Path) -> io::Result<OwnedFd> {
    let flags = OpenTreeFlags::OPEN_TREE_CLONE
        | OpenTreeFlags::OPEN_TREE_CLOEXEC
        | OpenTreeFlags::AT_RECURSIVE;
    Ok(open_tree(CWD, source, flags)?)
}

pub fn bind_read_only(source: &Path) -> io::Result<OwnedFd> {
    let mount = bind(source)?;
    let set = MountAttrFlags::MOUNT_ATTR_RDONLY | MountAttrFlags::MOUNT_ATTR_NODEV;
    // The fields of `mount_attr`: what to set and to clear, propagation, and a user namespace.
    let attributes = [set.bits().into(), 0_u64, 0, 0];
    // SAFETY: both pointers outlive the call, and the size is that of the structure.
    check(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            mount.as_raw_fd(),
            c"".as_ptr(),
            libc::AT_EMPTY_PATH | libc::AT_RECURSIVE,
            attributes.as_ptr(),
            size_of_val(&attributes),
        )
    })?;
    Ok(mount)
}

pub fn attach(mount: &OwnedFd, path: &Path) -> io::Result<()> {
    let flags = MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH | MoveMountFlags::MOVE_MOUNT_T_SYMLINKS;
    Ok(move_mount(mount, c"", CWD, path, flags)?)
}

pub fn change_root(folder: impl AsFd) -> io::Result<()> {
    fchdir(folder)?;
    Ok(chroot(".")?)
}

pub fn make_folders(path: &Path, mode: u32) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(mode).create(path)
}

/// Something that is to appear at a path in a tmpfs.
pub enum Item {
    Mount(OwnedFd),
    Link(PathBuf),
    /// An empty folder, with this mode.
    Folder(u32),
}

impl Item {
    /// What is at `path` now: a copy if it is a link, and otherwise what `bind` makes of it.
    pub fn copy_of(path: &Path, bind: fn(&Path) -> io::Result<OwnedFd>) -> io::Result<Item> {
        match fs::read_link(path) {
            Ok(target) => Ok(Item::Link(target)),
            Err(_) => bind(path).map(Item::Mount),
        }
    }

    /// Creates the item, or its mount point, and the folders above it.
    pub fn create_at(&self, path: &Path) -> io::Result<()> {
        make_folders(path.parent().unwrap_or(path), PASS_ONLY)?;
        match self {
            Item::Link(target) => symlink(target, path),
            Item::Folder(mode) => make_folders(path, *mode),
            Item::Mount(mount) if FileType::from_raw_mode(fstat(mount)?.st_mode).is_dir() => {
                make_folders(path, PASS_ONLY)
            }
            Item::Mount(_) => Ok(mknodat(CWD, path, FileType::RegularFile, Mode::empty(), 0)?),
        }
    }

    pub fn attach_at(&self, path: &Path) -> io::Result<()> {
        match self {
            Item::Mount(mount) => attach(mount, path),
            Item::Link(_) | Item::Folder(_) => Ok(()),
        }
    }
}
