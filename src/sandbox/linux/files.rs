//! Which files a run may open, as a Landlock ruleset.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::ops::Bound;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::{fs, io, ptr};

use landlock::{
    ABI, Access, AccessFs, BitFlags, PathBeneath, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, Scope, make_bitflags,
};
use rustix::fs::{CWD, FileType, Stat, fstat};

use crate::sandbox::bypass::handle;
use crate::sandbox::error::{Context, Result, SandboxError};
use crate::sandbox::tool::SYSTEM_PREFIXES;

/// The newest version whose rights this file decides on. An older kernel enforces those that it knows.
const KNOWN: ABI = ABI::V6;

/// The system's toolchain and libraries. Not all of `/usr`: containers keep work in `/usr/src`.
const PREFIX_PARTS: [&str; 8] = [
    "bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share",
];
const SYSTEM: [&str; 10] = [
    "/usr/x86_64-linux-gnu",
    "/usr/aarch64-linux-gnu",
    "/usr/x86_64-suse-linux",
    "/usr/x86_64-pc-linux-gnu",
    "/nix/store",
    "/gnu/store",
    "/proc",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup",
    "/sys/kernel/mm/transparent_hugepage",
];
/// How the names begin of those entries of `/etc` that loaders and runtimes read.
const SETTINGS: [&str; 6] = [
    "ld.so.",
    "ld-musl-",
    "java",
    "python",
    "clang",
    "crypto-policies",
];
const DEVICES: [&str; 5] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
];

const READ: BitFlags<AccessFs> = make_bitflags!(AccessFs::{Execute | ReadFile | ReadDir});
const DEVICE: BitFlags<AccessFs> = make_bitflags!(AccessFs::{ReadFile | WriteFile | IoctlDev});
const NEVER: BitFlags<AccessFs> = make_bitflags!(AccessFs::{MakeChar | MakeBlock | MakeSock});

const RULES: &str = "make the Landlock rules";

/// The version of Landlock that the kernel offers.
pub fn version() -> Result<ABI> {
    const ASK_VERSION: libc::c_uint = 1;
    // SAFETY: with this flag the call reads no memory and creates nothing.
    let version = unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            ptr::null::<u8>(),
            0_usize,
            ASK_VERSION,
        )
    };
    match ABI::from(version as i32) {
        ABI::Unsupported => Err(SandboxError::Unprotected(
            "the kernel does not offer Landlock, which needs Linux 5.13 or later with it switched on".into(),
        )),
        version => Ok(version),
    }
}

/// Rights to a file, or to a folder and all below it.
pub struct Grant {
    pub path: PathBuf,
    handle: OwnedFd,
    pub stat: Stat,
    /// Empty for a link, which its target's rights govern.
    rights: BitFlags<AccessFs>,
}

#[derive(Default)]
pub struct FileRules {
    protected: BTreeSet<PathBuf>,
    /// Kept open from run to run.
    system: Vec<Grant>,
}

impl FileRules {
    pub fn protect(&mut self, paths: &[OsString]) -> Result<()> {
        if paths.is_empty() && !self.system.is_empty() {
            return Ok(());
        }
        self.protected.extend(paths.iter().map(PathBuf::from));
        let mut folders: Vec<PathBuf> = SYSTEM.map(Into::into).into();
        for prefix in SYSTEM_PREFIXES {
            folders.extend(PREFIX_PARTS.map(|part| Path::new(prefix).join(part)));
        }
        for entry in fs::read_dir("/etc").into_iter().flatten().flatten() {
            let name = entry.file_name();
            if SETTINGS
                .iter()
                .any(|start| name.as_encoded_bytes().starts_with(start.as_bytes()))
            {
                folders.push(entry.path());
            }
        }
        self.system = self.readable(&folders)?;
        self.system.retain(|grant| !grant.rights.is_empty());
        for device in DEVICES {
            self.system
                .extend(Grant::new(device.as_ref(), DEVICE).cannot(RULES)?);
        }
        Ok(())
    }

    /// Grants reading of those of `paths` that exist, less whatever is protected below them.
    pub fn readable(&self, paths: &[impl AsRef<Path>]) -> Result<Vec<Grant>> {
        let real: BTreeSet<_> = paths.iter().flat_map(fs::canonicalize).collect();
        let mut grants = Vec::new();
        for path in real {
            self.grant_unprotected(&path, &mut grants)
                .cannot(&format!("open {}", path.display()))?;
        }
        Ok(grants)
    }

    /// Landlock can only allow, so a folder with something to hide is granted entry by entry.
    fn grant_unprotected(&self, path: &Path, grants: &mut Vec<Grant>) -> io::Result<()> {
        let after = self
            .protected
            .range::<Path, _>((Bound::Excluded(path), Bound::Unbounded));
        let mut hidden = after.take_while(|other| other.starts_with(path)).peekable();
        if hidden.peek().is_none() {
            grants.extend(Grant::new(path, READ)?);
            return Ok(());
        }
        if !hidden.any(|other| other.is_dir()) {
            grants.extend(Grant::new(path, AccessFs::ReadDir.into())?);
        }
        let entries = match fs::read_dir(path) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Ok(()),
            entries => entries?,
        };
        for entry in entries {
            let entry = entry?.path();
            if !self.protected.contains(&entry) {
                self.grant_unprotected(&entry, grants)?;
            }
        }
        Ok(())
    }

    /// Whether the file at the real path `path` is one that any run, or one with `extra`, may read.
    pub fn can_read(&self, extra: &[Grant], path: &Path) -> bool {
        let mut grants = self.system.iter().chain(extra);
        !path.starts_with("/proc")
            && grants.any(|grant| {
                grant.rights.contains(AccessFs::Execute) && path.starts_with(&grant.path)
            })
    }

    /// The rules for a run with `extra` grants.
    ///
    /// `terminals` are a conversation's, which the program may open again as `/dev/stdin`. Each of
    /// `stand_ins` is a folder mounted in place of another, and that other, whose rights it takes.
    pub fn ruleset<'a>(
        &'a self,
        extra: impl Iterator<Item = &'a Grant>,
        terminals: &[OwnedFd],
        stand_ins: &[(OwnedFd, Stat)],
    ) -> Result<RulesetCreated> {
        let build = || -> std::result::Result<_, RulesetError> {
            let mut rules = Ruleset::default()
                .handle_access(AccessFs::from_all(KNOWN))?
                .scope(Scope::from_all(KNOWN))?
                .create()?;
            let grants = self.system.iter().chain(extra);
            for grant in grants.filter(|grant| !grant.rights.is_empty()) {
                rules = rules.add_rule(PathBeneath::new(&grant.handle, grant.rights))?;
                for (stand_in, original) in stand_ins {
                    if is_same_file(original, &grant.stat) {
                        rules = rules.add_rule(PathBeneath::new(stand_in, grant.rights))?;
                    }
                }
            }
            for terminal in terminals {
                rules = rules.add_rule(PathBeneath::new(terminal, DEVICE))?;
            }
            Ok(rules)
        };
        build().cannot(RULES)
    }
}

pub fn is_same_file(one: &Stat, other: &Stat) -> bool {
    (one.st_dev, one.st_ino) == (other.st_dev, other.st_ino)
}

impl Grant {
    /// Gives `None` for what is missing.
    fn new(path: &Path, mut rights: BitFlags<AccessFs>) -> io::Result<Option<Grant>> {
        use io::ErrorKind::{NotFound, PermissionDenied};
        let handle = match handle(CWD, path) {
            Err(error) if matches!(error.kind(), NotFound | PermissionDenied) => return Ok(None),
            handle => handle?,
        };
        let stat = fstat(&handle)?;
        match FileType::from_raw_mode(stat.st_mode) {
            FileType::Symlink => rights = BitFlags::EMPTY,
            FileType::Directory => {}
            _ => rights &= AccessFs::from_file(KNOWN),
        }
        Ok(Some(Grant {
            path: path.to_owned(),
            handle,
            stat,
            rights,
        }))
    }

    /// Every right that a run may have, to each of these folders.
    pub fn writable(folders: impl Iterator<Item = impl AsRef<Path>>) -> Result<Vec<Grant>> {
        let rights = AccessFs::from_all(KNOWN) & !NEVER;
        let grants = folders.filter_map(|folder| Grant::new(folder.as_ref(), rights).transpose());
        grants.collect::<io::Result<_>>().cannot(RULES)
    }

    /// Whether it lets a folder be listed, and no more.
    pub fn only_lists(&self) -> bool {
        self.rights == AccessFs::ReadDir
    }
}
