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
use crate::sandbox::error::{Context, Failure};
use crate::sandbox::sys::change_owner;
use crate::sandbox::wire::{Layer, Plan, Request};

pub struct Cell {
    files: Files,
    guest: Option<Guest>,
    listener: Option<OwnedFd>,
    namespaces: bool,
}

/// What one run may reach.
pub struct Pass {
    pub grants: Vec<Grant>,
    key: CapabilitySet,
}

impl Cell {
    pub fn build(plan: &Plan) -> Result<Cell, Failure> {
        let landlock = files::version()?;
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
        Ok(Cell {
            files: Files::default(),
            guest,
            listener,
            namespaces: plan.namespaces,
        })
    }

    pub fn layers(&self) -> impl Iterator<Item = Layer> {
        [Layer::Landlock, Layer::Seccomp]
            .into_iter()
            .chain(self.namespaces.then_some(Layer::Namespaces))
            .chain(geteuid().is_root().then_some(Layer::DropRoot))
    }

    /// The user and group that must own a run's files, if they are not ours.
    pub fn owner(&self) -> Option<(u32, u32)> {
        self.guest.as_ref().map(|guest| (guest.uid, guest.gid))
    }

    pub fn listener(&self) -> Option<BorrowedFd<'_>> {
        self.listener.as_ref().map(AsFd::as_fd)
    }

    /// Whether `RLIMIT_NPROC` counts this warden's processes and no others.
    pub fn counts_alone(&self) -> bool {
        self.guest.as_ref().map_or(self.namespaces, Guest::is_alone)
    }

    pub fn admit(&mut self, request: &Request, stdio: &[OwnedFd]) -> Result<Pass, Failure> {
        self.files.protect(&request.protect)?;
        let paths: Vec<_> = iter::once(&request.program)
            .chain(&request.readable)
            .map(Path::new)
            .collect();
        let mut key = CapabilitySet::empty();
        if let Some(guest) = &mut self.guest {
            key = guest.admit(&paths).cannot("share a built program")?;
            // Only its owner may open a pipe or a terminal again, as `/dev/stdout`.
            for stream in stdio {
                change_owner(stream, guest.uid, guest.gid).cannot("share a stream")?;
            }
        }
        let grants = self.files.readable(&paths)?;
        Ok(Pass { grants, key })
    }

    pub fn rules(
        &self,
        pass: &Pass,
        request: &Request,
        terminals: &[OwnedFd],
    ) -> Result<RulesetCreated, Failure> {
        self.files
            .ruleset(&pass.grants, request.scratch.as_ref(), terminals)
    }

    pub fn can_read(&self, pass: &Pass, path: &Path) -> bool {
        self.files.can_read(&pass.grants, path)
    }

    /// Shuts the calling process in. It is the warden's child, about to become the program.
    pub fn lock(&self, pass: &Pass, rules: RulesetCreated) -> Result<(), Failure> {
        if let Some(guest) = &self.guest {
            guest.assume().cannot("give up root's powers")?;
        }
        guest::keep_only(pass.key).cannot("give up capabilities")?;
        match rules
            .restrict_self()
            .cannot("apply the Landlock rules")?
            .ruleset
        {
            RulesetStatus::NotEnforced => {
                Err(Failure::Unprotected("Landlock is not enforced".into()))
            }
            _ => Ok(()),
        }
    }
}
