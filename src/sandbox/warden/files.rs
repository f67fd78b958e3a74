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
use rustix::fs::{FileType, Mode, OFlags, fstat, open};
use rustix::io::Errno;

use crate::sandbox::error::{Context, Failure};
use crate::sandbox::tool::SYSTEM_PREFIXES;

/// The newest version whose rights we have weighed. An older kernel enforces those that it knows.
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
pub fn version() -> Result<ABI, Failure> {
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
        ABI::Unsupported => Err(Failure::Unprotected(
            "the kernel does not offer Landlock, which needs Linux 5.13 or later with it switched on".into(),
        )),
        version => Ok(version),
    }
}

/// Rights to a file, or to a folder and all below it.
pub struct Grant {
    path: PathBuf,
    handle: OwnedFd,
    rights: BitFlags<AccessFs>,
}

#[derive(Default)]
pub struct Files {
    protected: BTreeSet<PathBuf>,
    /// Kept open from run to run.
    system: Vec<Grant>,
}

impl Files {
    pub fn protect(&mut self, paths: &[OsString]) -> Result<(), Failure> {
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
        for device in DEVICES {
            self.system
                .extend(Grant::new(device.as_ref(), DEVICE).cannot(RULES)?);
        }
        Ok(())
    }

    /// Grants reading of those of `paths` that exist, less whatever is protected below them.
    pub fn readable(&self, paths: &[impl AsRef<Path>]) -> Result<Vec<Grant>, Failure> {
        let real: BTreeSet<_> = paths.iter().flat_map(fs::canonicalize).collect();
        let mut grants = Vec::new();
        for path in real {
            self.carve(&path, &mut grants)
                .cannot(&format!("open {}", path.display()))?;
        }
        Ok(grants)
    }

    /// Landlock can only allow, so a folder with something to hide is granted entry by entry.
    fn carve(&self, path: &Path, grants: &mut Vec<Grant>) -> io::Result<()> {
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
                self.carve(&entry, grants)?;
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

    /// `terminals` are a conversation's, which the program may open again as `/dev/stdin`.
    pub fn ruleset(
        &self,
        extra: &[Grant],
        scratch: &Path,
        terminals: &[OwnedFd],
    ) -> Result<RulesetCreated, Failure> {
        let all = AccessFs::from_all(KNOWN);
        let scratch = Grant::new(scratch, all & !NEVER).cannot(RULES)?;
        let build = || -> Result<_, RulesetError> {
            let mut rules = Ruleset::default()
                .handle_access(all)?
                .scope(Scope::from_all(KNOWN))?
                .create()?;
            for grant in self.system.iter().chain(extra).chain(&scratch) {
                rules = rules.add_rule(PathBeneath::new(&grant.handle, grant.rights))?;
            }
            for terminal in terminals {
                rules = rules.add_rule(PathBeneath::new(terminal, DEVICE))?;
            }
            Ok(rules)
        };
        build().cannot(RULES)
    }
}

impl Grant {
    /// Gives `None` for what is missing, and for a link, which its target's rights govern.
    fn new(path: &Path, mut rights: BitFlags<AccessFs>) -> io::Result<Option<Grant>> {
        let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let handle = match open(path, flags, Mode::empty()) {
            Err(Errno::NOENT | Errno::ACCESS) => return Ok(None),
            handle => handle?,
        };
        match FileType::from_raw_mode(fstat(&handle)?.st_mode) {
            FileType::Symlink => return Ok(None),
            FileType::Directory => {}
            _ => rights &= AccessFs::from_file(KNOWN),
        }
        Ok(Some(Grant {
            path: path.to_owned(),
            handle,
            rights,
        }))
    }
}
