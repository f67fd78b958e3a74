//! The user as whom programs run when gridmark runs as root.

use std::fs::{self, Permissions};
use std::io;
use std::ops::Range;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::{Path, PathBuf};

use rustix::process::{Gid, Uid, geteuid};
use rustix::thread::{
    CapabilitiesSecureBits, CapabilitySet, CapabilitySets, capabilities,
    configure_capability_in_ambient_set, remove_capability_from_bounding_set, set_capabilities,
    set_capabilities_secure_bits, set_keep_capabilities, set_no_new_privs, set_thread_groups,
    set_thread_res_gid, set_thread_res_uid,
};

use crate::sandbox::bypass::random;
use crate::sandbox::tree;

/// Numbers that no convention gives to people, services or containers.
const UNUSED_IDS: Range<u32> = 2_000_000_000..2_100_000_000;
const NOBODY: u32 = 65_534;

/// What a supervisor needs in order to act for another user. Docker grants all of these.
const NEEDED: CapabilitySet = CapabilitySet::SETUID
    .union(CapabilitySet::SETGID)
    .union(CapabilitySet::CHOWN)
    .union(CapabilitySet::FOWNER)
    .union(CapabilitySet::DAC_OVERRIDE)
    .union(CapabilitySet::KILL);

/// Lets a run pass through a closed folder. Containers lack the narrower `DAC_READ_SEARCH`.
const PASS_CLOSED_FOLDERS: CapabilitySet = CapabilitySet::DAC_OVERRIDE;

pub struct SandboxUser {
    pub uid: u32,
    /// The same for every supervisor, so that one can run what another has built.
    pub gid: u32,
    scratch_root: PathBuf,
    /// The scratch folders that were last made readable to the users of other supervisors.
    shared: Vec<PathBuf>,
}

impl SandboxUser {
    /// Gives `None` to an ordinary user, and to a root that cannot become anyone else.
    pub fn set_up(scratch_root: &Path) -> io::Result<Option<SandboxUser>> {
        let powers = capabilities(None)?;
        if !geteuid().is_root() || !powers.effective.contains(NEEDED) {
            return Ok(None);
        }
        let own = UNUSED_IDS.start + (random() % UNUSED_IDS.len() as u64) as u32;
        let Some((uid, gid)) = [(own, UNUSED_IDS.start), (NOBODY, NOBODY)]
            .into_iter()
            .find(|&(uid, gid)| is_mapped("uid_map", uid) && is_mapped("gid_map", gid))
        else {
            return Ok(None);
        };
        chown(scratch_root, None, Some(gid))?;
        fs::set_permissions(scratch_root, Permissions::from_mode(0o710))?;
        set_thread_groups(&[])?;

        // Both may be refused. The first lets `access` use a kept capability, and the second only doubles
        // what `no_new_privs` does.
        let _ = set_capabilities_secure_bits(CapabilitiesSecureBits::NO_SETUID_FIXUP);
        for capability in CapabilitySet::all().difference(PASS_CLOSED_FOLDERS).iter() {
            let _ = remove_capability_from_bounding_set(capability);
        }
        // Without CAP_SYS_PTRACE, which containers lack, only a process with this user's file
        // system identity may look into its processes in /proc.
        // SAFETY: neither call takes a pointer.
        unsafe {
            libc::setfsgid(gid);
            libc::setfsuid(uid);
        }
        set_capabilities(None, powers)?;
        Ok(Some(SandboxUser {
            uid,
            gid,
            scratch_root: scratch_root.to_owned(),
            shared: Vec::new(),
        }))
    }

    /// Whether no other process has this user's number.
    pub fn is_alone(&self) -> bool {
        self.uid != NOBODY
    }

    /// Makes readable the scratch folders in which any of `paths` lie, such as a build's.
    pub fn share_scratch_folders(&mut self, paths: &[&Path]) -> io::Result<()> {
        let name_of = |path: &&Path| {
            let name = path.strip_prefix(&self.scratch_root).ok()?.iter().next()?;
            Some(self.scratch_root.join(name))
        };
        let mut folders: Vec<_> = paths.iter().filter_map(name_of).collect();
        folders.dedup();
        for folder in folders.iter().filter(|path| !self.shared.contains(path)) {
            tree::walk(folder, &mut |entry| {
                let executable = entry.stat.st_mode & 0o100 != 0;
                entry.add_rights(if executable { 0o055 } else { 0o044 })
            })?;
        }
        self.shared = folders;
        Ok(())
    }

    /// The capability that this user needs in order to reach `paths`, if any: a toolchain may lie
    /// in root's home folder. Landlock still decides what can be opened.
    pub fn capability_for(&self, paths: &[&Path]) -> CapabilitySet {
        let is_open = |path: &Path| allows_all(path, 0o004) && can_reach(path);
        let mut outside = paths.iter().filter(|p| !p.starts_with(&self.scratch_root));
        let open = can_reach(&self.scratch_root)
            && outside.all(|path| is_open(path) && path.canonicalize().iter().all(|p| is_open(p)));
        match open {
            true => CapabilitySet::empty(),
            false => PASS_CLOSED_FOLDERS,
        }
    }

    /// Makes this process the sandbox user, for good.
    pub fn switch_to(&self) -> io::Result<()> {
        let (uid, gid) = (Uid::from_raw(self.uid), Gid::from_raw(self.gid));
        set_keep_capabilities(true)?;
        set_thread_res_gid(gid, gid, gid)?;
        Ok(set_thread_res_uid(uid, uid, uid)?)
    }
}

/// Gives up every capability but `kept`, which passes on through `exec`, and all means to more.
pub fn keep_only(kept: CapabilitySet) -> io::Result<()> {
    let sets = CapabilitySets {
        effective: kept,
        permitted: kept,
        inheritable: kept,
    };
    set_capabilities(None, sets)?;
    set_no_new_privs(true)?;
    if !kept.is_empty() {
        configure_capability_in_ambient_set(kept, true)?;
    }
    Ok(())
}

/// Whether `id` exists here. A rootless container has few.
fn is_mapped(map: &str, id: u32) -> bool {
    let Ok(ranges) = fs::read_to_string(format!("/proc/self/{map}")) else {
        // A kernel without user namespaces.
        return true;
    };
    ranges.lines().any(|line| {
        let numbers: Vec<u64> = line.split_whitespace().flat_map(str::parse).collect();
        matches!(numbers[..], [first, _, count] if (first..first + count).contains(&id.into()))
    })
}

/// Whether anyone may pass through the folders above `path`.
fn can_reach(path: &Path) -> bool {
    let mut above = path.ancestors().skip(1);
    above.all(|folder| allows_all(folder, 0o001))
}

fn allows_all(path: &Path, right: u32) -> bool {
    fs::metadata(path).map_or(true, |file| file.mode() & right != 0)
}
