//! Moves a supervisor into a run's mount namespace for the length of the run, so that a path means
//! the same to it as to the program.
//!
//! Making and discarding a namespace would add a fifth to the cost of a trivial run. So the next
//! run gets the same one if it needs the same mounts, and if this run left no trace in it.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, mkdirat, unlinkat};
use rustix::mount::{UnmountFlags, unmount};

use super::files::Grant;
use super::mount_calls::{PASS_ONLY, attach, bind, bind_read_only, change_root, tmpfs};
use super::temp_folder::{TEMP_PATHS, TempFolder};
use super::view::View;
use crate::sandbox::bypass::{exempt, handle};
use crate::sandbox::protocol::Request;

pub struct Mounts {
    /// The mounts as gridmark sees them, to which the supervisor returns between runs.
    host: Namespace,
    /// The real paths of those of `TEMP_PATHS` that exist.
    temp_paths: Vec<PathBuf>,
    reusable: Cell<Option<Prepared>>,
}

/// A namespace with a view in it.
struct Prepared {
    namespace: Namespace,
    view: View,
    needs: Needs,
}

/// All that a view depends on.
#[derive(PartialEq)]
struct Needs {
    named: Vec<PathBuf>,
    /// Each with its device and inode.
    granted: Vec<(PathBuf, u64, u64)>,
    mounts: Vec<(OsString, OsString)>,
    /// Whether each mount is writable.
    in_scratch: Vec<bool>,
    disk_bytes: u64,
}

impl Mounts {
    /// Fails unless this machine allows every kind of call that making a view takes.
    pub fn new() -> io::Result<Mounts> {
        let host = Namespace::current()?;
        host.enter()?;
        unshare()?;
        let trial = tmpfs(&[])
            .and_then(|mount| attach(&mount, "/tmp".as_ref()))
            .and_then(|()| bind_read_only("/tmp".as_ref()));
        host.return_to();
        trial?;
        let temp_paths: BTreeSet<_> = TEMP_PATHS.iter().flat_map(fs::canonicalize).collect();
        Ok(Mounts {
            host,
            temp_paths: temp_paths.into_iter().collect(),
            reusable: Cell::new(None),
        })
    }

    /// `named` are the paths that the request lets the run read, and `grants` what they came to.
    pub fn enter(
        &self,
        request: &Request,
        named: &[&Path],
        grants: &[Grant],
    ) -> io::Result<Entered<'_>> {
        let scratch = Path::new(&request.scratch);
        // What lies in the scratch folder comes with that.
        let named: Vec<_> = named
            .iter()
            .copied()
            .filter(|path| !path.starts_with(scratch))
            .collect();
        let grants: Vec<_> = grants
            .iter()
            .filter(|grant| !grant.path.starts_with(scratch))
            .collect();
        let needs = Needs::new(request, &named, &grants);
        let is_covered = self.temp_paths.iter().any(|path| scratch.starts_with(path));
        let scratch_mount = is_covered.then(|| bind(scratch)).transpose()?;

        let mut entered = Entered {
            mounts: self,
            prepared: None,
            scratch: scratch.to_owned(),
        };
        let prepared = match self.reusable.take().filter(|last| last.needs == needs) {
            Some(last) => last.namespace.enter().map(|()| last)?,
            None => {
                unshare()?;
                Prepared {
                    view: View::mount(&self.temp_paths, request, &named, &grants)?,
                    namespace: Namespace::current()?,
                    needs,
                }
            }
        };
        if let (Some(mount), Some((root, name))) = (scratch_mount, prepared.mount_point(scratch)) {
            mkdirat(root, name, PASS_ONLY.into())?;
            attach(&mount, scratch)?;
        }
        entered.prepared = Some(prepared);
        Ok(entered)
    }
}

impl Needs {
    fn new(request: &Request, named: &[&Path], grants: &[&Grant]) -> Needs {
        let identify = |grant: &&Grant| (grant.path.clone(), grant.stat.st_dev, grant.stat.st_ino);
        let folders = request.mounts.iter().map(|(_, folder)| Path::new(folder));
        Needs {
            named: named.iter().map(|&path| path.to_owned()).collect(),
            granted: grants.iter().map(identify).collect(),
            mounts: request.mounts.clone(),
            in_scratch: folders
                .map(|folder| folder.starts_with(&request.scratch))
                .collect(),
            disk_bytes: request.limits.disk_bytes,
        }
    }
}

impl Prepared {
    /// The folder and the name at which `scratch` must be mounted, if a temporary folder covers it.
    fn mount_point<'a>(&self, scratch: &'a Path) -> Option<(&OwnedFd, &'a Path)> {
        let mut folders = self.view.temp_folders.iter();
        let root = folders.find_map(|folder| folder.scratch_root.as_ref())?;
        Some((root, scratch.file_name()?.as_ref()))
    }

    /// Takes a run's scratch folder out, and says whether that leaves nothing of the run.
    fn clear(&self, scratch: &Path) -> bool {
        let is_detached = self.mount_point(scratch).is_none_or(|(root, name)| {
            unmount(scratch, UnmountFlags::DETACH).is_ok()
                && unlinkat(root, name, AtFlags::REMOVEDIR).is_ok()
        });
        is_detached && self.view.temp_folders.iter().all(TempFolder::is_untouched)
    }
}

/// The supervisor is in a run's namespace for as long as this lives.
pub struct Entered<'a> {
    mounts: &'a Mounts,
    /// `None` only while it is being entered or left.
    prepared: Option<Prepared>,
    scratch: PathBuf,
}

impl Entered<'_> {
    pub fn view(&self) -> Option<&View> {
        self.prepared.as_ref().map(|prepared| &prepared.view)
    }
}

impl Drop for Entered<'_> {
    fn drop(&mut self) {
        let reusable = self.prepared.take_if(|last| last.clear(&self.scratch));
        self.mounts.reusable.set(reusable);
        self.mounts.host.return_to();
    }
}

/// A mount namespace, and the root folder in it, which may be a chroot.
struct Namespace {
    file: File,
    root: OwnedFd,
}

impl Namespace {
    fn current() -> io::Result<Namespace> {
        Ok(Namespace {
            file: File::open("/proc/self/ns/mnt")?,
            root: handle(CWD, "/")?,
        })
    }

    fn enter(&self) -> io::Result<()> {
        let (fd, kind) = (self.file.as_raw_fd() as usize, libc::CLONE_NEWNS as usize);
        // SAFETY: `setns` takes no pointer.
        unsafe { exempt(libc::SYS_setns, [fd, kind, 0, 0, 0]) }?;
        change_root(&self.root)
    }

    /// Ends the supervisor if it fails: one that stayed would check a run's links against files
    /// other than those that gridmark will find.
    fn return_to(&self) {
        if self.enter().is_err() {
            std::process::exit(1);
        }
    }
}

fn unshare() -> io::Result<()> {
    // SAFETY: `unshare` takes no pointer.
    unsafe { exempt(libc::SYS_unshare, [libc::CLONE_NEWNS as usize, 0, 0, 0, 0]) }.map(drop)
}
