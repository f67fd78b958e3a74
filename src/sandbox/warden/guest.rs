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

use super::disk::add_rights;
use crate::sandbox::sys::random;
use crate::sandbox::tree;

/// Numbers that no convention gives to people, services or containers.
const UNUSED_IDS: Range<u32> = 2_000_000_000..2_100_000_000;
const NOBODY: u32 = 65_534;

/// What a warden needs in order to act for another user. Docker grants all of these.
const NEEDED: CapabilitySet = CapabilitySet::SETUID
    .union(CapabilitySet::SETGID)
    .union(CapabilitySet::CHOWN)
    .union(CapabilitySet::FOWNER)
    .union(CapabilitySet::DAC_OVERRIDE)
    .union(CapabilitySet::KILL);

/// Gets through a closed folder. Containers lack the narrower `DAC_READ_SEARCH`.
const KEY: CapabilitySet = CapabilitySet::DAC_OVERRIDE;

pub struct Guest {
    pub uid: u32,
    /// The same for every warden, so that one can run what another has built.
    pub gid: u32,

    yard: PathBuf,
    /// The scratch folders that were last opened to other guests.
    shared: Vec<PathBuf>,
}

impl Guest {
    /// Gives `None` to an ordinary user, and to a root that cannot become anyone else.
    pub fn invite(yard: &Path) -> io::Result<Option<Guest>> {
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
        chown(yard, None, Some(gid))?;
        fs::set_permissions(yard, Permissions::from_mode(0o710))?;
        set_thread_groups(&[])?;

        // Both may be refused. The first lets `access` see the key, and the second only doubles
        // what `no_new_privs` does.
        let _ = set_capabilities_secure_bits(CapabilitiesSecureBits::NO_SETUID_FIXUP);
        for capability in CapabilitySet::all().difference(KEY).iter() {
            let _ = remove_capability_from_bounding_set(capability);
        }
        // Without CAP_SYS_PTRACE, which containers lack, only a process with the guest's file
        // system identity may look into the guest's processes in /proc.
        // SAFETY: neither call takes a pointer.
        unsafe {
            libc::setfsgid(gid);
            libc::setfsuid(uid);
        }
        set_capabilities(None, powers)?;
        Ok(Some(Guest {
            uid,
            gid,
            yard: yard.to_owned(),
            shared: Vec::new(),
        }))
    }

    /// Whether no other process has this user's number.
    pub fn is_alone(&self) -> bool {
        self.uid != NOBODY
    }

    /// Lets the guest read `paths`, and gives the capability that it needs for that, if any: a
    /// toolchain may lie in root's home folder. Landlock still decides what can be opened.
    pub fn admit(&mut self, paths: &[&Path]) -> io::Result<CapabilitySet> {
        let mut open = self.yard.parent().is_none_or(is_open_to_all);
        let mut scratches = Vec::new();
        for path in paths {
            match path
                .strip_prefix(&self.yard)
                .ok()
                .and_then(|inner| inner.iter().next())
            {
                Some(name) => scratches.push(self.yard.join(name)),
                None => {
                    open &= is_open_to_all(path)
                        && path
                            .canonicalize()
                            .map_or(true, |real| is_open_to_all(&real))
                }
            }
        }
        scratches.dedup();
        for scratch in scratches
            .iter()
            .filter(|scratch| !self.shared.contains(scratch))
        {
            tree::walk(scratch, &mut |entry| {
                let executable = entry.stat.st_mode & 0o100 != 0;
                add_rights(entry, if executable { 0o055 } else { 0o044 })
            })?;
        }
        self.shared = scratches;
        Ok(if open { CapabilitySet::empty() } else { KEY })
    }

    /// Makes this process the guest, for good.
    pub fn assume(&self) -> io::Result<()> {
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

fn is_open_to_all(path: &Path) -> bool {
    let allows =
        |path: &Path, right| fs::metadata(path).map_or(true, |file| file.mode() & right != 0);
    allows(path, 0o004) && path.ancestors().skip(1).all(|folder| allows(folder, 0o001))
}
