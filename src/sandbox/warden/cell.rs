//! The layers of isolation together: what a warden sets up once, and what each run adds.

use std::iter;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;

use landlock::{ABI, RulesetCreated, RulesetStatus};
use rustix::process::geteuid;
use rustix::thread::CapabilitySet;

use super::files::{self, Files, Grant};
use super::guest::{self, Guest};
use super::namespaces;
use super::syscalls::{self, Gaps};
use crate::sandbox::Layer;
use crate::sandbox::error::{Context, Failure};
use crate::sandbox::sys::change_owner;
use crate::sandbox::wire::{Plan, Request};

pub struct Cell {
    /// `None` without isolation, which leaves at most the guest.
    files: Option<Files>,
    guest: Option<Guest>,
    listener: Option<OwnedFd>,
    pub layers: Vec<Layer>,
    /// Whether `RLIMIT_NPROC` counts this warden's processes and no others.
    pub counts_alone: bool,
}

/// What one run may reach.
pub struct Pass {
    grants: Vec<Grant>,
    key: CapabilitySet,
    rules: Option<RulesetCreated>,
}

impl Cell {
    pub fn build(plan: &Plan) -> Result<Cell, Failure> {
        let landlock = files::version();
        if !plan.isolate {
            // Here the user had no choice, and loses no more than must be lost.
            let guest = landlock
                .err()
                .and_then(|_| Guest::invite(plan.yard.as_ref()).ok()?);
            return Ok(Cell {
                files: None,
                listener: None,
                layers: guest
                    .iter()
                    .map(|_| Layer::DropRoot)
                    .chain([Layer::Limits])
                    .collect(),
                counts_alone: false,
                guest,
            });
        }
        let landlock = landlock?;
        let root = geteuid().is_root();
        if plan.namespaces {
            namespaces::enter().cannot("enter namespaces")?;
        }
        let guest = Guest::invite(plan.yard.as_ref()).cannot("give up root's powers")?;
        let gaps = Gaps {
            leaving: !plan.namespaces,
            signalling: !plan.namespaces && landlock < ABI::V6,
            truncating: landlock < ABI::V3,
        };
        let listener = syscalls::install(gaps).map_err(|cause| {
            Failure::Unprotected(format!("the kernel refuses a seccomp filter ({cause})"))
        })?;
        let mut layers = vec![Layer::Landlock, Layer::Seccomp];
        layers.extend(plan.namespaces.then_some(Layer::Namespaces));
        layers.extend(root.then_some(Layer::DropRoot));
        layers.push(Layer::Limits);
        // A user namespace has had a count of its own since Linux 5.14, and this Landlock is later.
        let own_count = plan.namespaces && !root && landlock >= ABI::V2;
        Ok(Cell {
            files: Some(Files::default()),
            counts_alone: guest.as_ref().map_or(own_count, Guest::is_alone),
            guest,
            listener,
            layers,
        })
    }

    /// The user and group that must own a run's files, if they are not ours.
    pub fn owner(&self) -> Option<(u32, u32)> {
        self.guest.as_ref().map(|guest| (guest.uid, guest.gid))
    }

    pub fn listener(&self) -> Option<BorrowedFd<'_>> {
        self.listener.as_ref().map(AsFd::as_fd)
    }

    /// Whether a program's `chmod` succeeds and does nothing.
    pub fn ignores_chmod(&self) -> bool {
        self.files.is_some() && self.listener.is_none()
    }

    pub fn admit(
        &mut self,
        request: &Request,
        stdio: &[OwnedFd],
        at_terminal: bool,
    ) -> Result<Pass, Failure> {
        let paths: Vec<_> = iter::once(&request.program)
            .chain(&request.readable)
            .map(Path::new)
            .collect();
        let mut pass = Pass {
            grants: Vec::new(),
            key: CapabilitySet::empty(),
            rules: None,
        };
        if let Some(guest) = &mut self.guest {
            pass.key = guest.admit(&paths).cannot("share a built program")?;
            // Only its owner may open a pipe or a terminal again, as `/dev/stdout`.
            for stream in stdio {
                change_owner(stream, guest.uid, guest.gid).cannot("share a stream")?;
            }
        }
        if let Some(files) = &mut self.files {
            files.protect(&request.protect)?;
            pass.grants = files.readable(&paths)?;
            let terminals = if at_terminal { stdio } else { &[] };
            pass.rules = Some(files.ruleset(&pass.grants, request.scratch.as_ref(), terminals)?);
        }
        Ok(pass)
    }

    pub fn can_read(&self, pass: &Pass, path: &Path) -> bool {
        self.files
            .as_ref()
            .is_none_or(|files| files.can_read(&pass.grants, path))
    }

    /// Shuts the calling process in. It is the warden's child, about to become the program.
    pub fn lock(&self, pass: &mut Pass) -> Result<(), Failure> {
        let rules = pass.rules.take();
        // Without Landlock to bound it, the key would be as good as root.
        if rules.is_none() && (self.guest.is_none() || !pass.key.is_empty()) {
            return Ok(());
        }
        if let Some(guest) = &self.guest {
            guest.assume().cannot("give up root's powers")?;
        }
        guest::keep_only(pass.key).cannot("give up capabilities")?;
        let status = rules.map(RulesetCreated::restrict_self).transpose();
        match status.cannot("apply the Landlock rules")? {
            Some(status) if status.ruleset == RulesetStatus::NotEnforced => {
                Err(Failure::Unprotected("Landlock is not enforced".into()))
            }
            _ => Ok(()),
        }
    }
}
