//! The seccomp filters, which close what Landlock leaves open.
//!
//! Compiling a filter costs the kernel more than starting a program does, so a supervisor installs
//! them once, on itself. Its own calls pass by `bypass::TOKEN`.

use std::collections::BTreeMap;
use std::ffi::{c_long, c_ulong};
use std::os::fd::{FromRawFd, OwnedFd, RawFd};
use std::{env, io};

use libc::*;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule, sock_filter,
};

use crate::sandbox::bypass::TOKEN;
use crate::sandbox::sys::check;

/// Calls on files that Landlock does not govern. `proxy` makes them inside the scratch folder.
const METADATA: &[c_long] = &[
    #[cfg(target_arch = "x86_64")]
    SYS_chmod,
    SYS_fchmod,
    SYS_fchmodat,
    SYS_utimensat,
];

/// Calls whose first argument is the process to be signalled.
pub const SIGNALS: &[c_long] = &[
    SYS_kill,
    SYS_tkill,
    SYS_tgkill,
    SYS_rt_sigqueueinfo,
    SYS_rt_tgsigqueueinfo,
];

#[rustfmt::skip]
const FORBIDDEN: &[c_long] = &[
    // The network, and the user's other programs.
    SYS_socket, SYS_connect, SYS_bind, SYS_pidfd_send_signal,
    // Owners and times.
    SYS_fchown, SYS_fchownat,
    // Objects that outlive a run, and are shared with the user's other programs.
    SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl,
    SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink,
    SYS_add_key, SYS_request_key, SYS_keyctl,
    // Watching what happens outside.
    SYS_inotify_add_watch, SYS_fanotify_init, SYS_perf_event_open, SYS_syslog,
    // Powers, and parts of the kernel that no assignment needs.
    SYS_unshare, SYS_setns, SYS_open_by_handle_at, SYS_bpf, SYS_userfaultfd, SYS_ioprio_set,
];

#[cfg(target_arch = "x86_64")]
const FORBIDDEN_OLD_FORMS: &[c_long] =
    &[SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat];
#[cfg(not(target_arch = "x86_64"))]
const FORBIDDEN_OLD_FORMS: &[c_long] = &[];

/// Calls that would get past the filters or the limits. Libraries do without them when the kernel
/// seems not to have them.
const ABSENT: &[c_long] = &[
    SYS_clone3,
    SYS_openat2,
    SYS_io_uring_setup,
    SYS_memfd_create,
    SYS_memfd_secret,
];

/// Calls that libraries do without when the file system seems not to have them.
#[rustfmt::skip]
const UNSUPPORTED: &[c_long] = &[
    SYS_fallocate, SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr,
    SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr,
];

/// Each `open` call, and the place of its flags.
pub const OPENS: &[(c_long, u8)] = &[
    #[cfg(target_arch = "x86_64")]
    (SYS_open, 1),
    (SYS_openat, 2),
];

/// Each other call that creates a file or a folder, and the place of its path.
pub const CREATES: &[(c_long, u8)] = &[
    #[cfg(target_arch = "x86_64")]
    (SYS_creat, 0),
    #[cfg(target_arch = "x86_64")]
    (SYS_mkdir, 0),
    (SYS_mkdirat, 1),
];

/// `fchmodat2`. This and every later call is absent, having come after these lists were drawn up.
const FIRST_UNKNOWN_CALL: u32 = 452;

/// What no other layer stops on this machine.
#[derive(Clone, Copy)]
pub struct Gaps {
    /// Leaving the run's process group, and with it our reach.
    pub leaving: bool,
    pub signalling: bool,
    pub truncating: bool,
    /// Runs have no `/tmp` of their own, so an attempt to use the machine's must be noticed.
    pub shared_tmp: bool,
}

/// Installs the filters, and gives the descriptor on which `proxy` is asked about calls. There is
/// none if a process above us already has one, as under WSL.
pub fn install(gaps: Gaps) -> io::Result<Option<OwnedFd>> {
    rustix::thread::set_no_new_privs(true)?;
    let mut forbidden = forbidden(gaps);
    let listener = listen(proxied(gaps)).ok();
    if listener.is_none() {
        // Failing `chmod` would fail builds, so it succeeds and does nothing.
        refuse(Calls::always(&[METADATA]), 0)?;
        forbidden.0.extend(guarded(gaps).0);
    }
    refuse(forbidden, EPERM)?;
    refuse(Calls::always(&[ABSENT]), ENOSYS)?;
    refuse(unsupported(), EOPNOTSUPP)?;
    load(&unknown_calls(), 0)?;
    Ok(listener)
}

/// The calls on which `proxy` is asked.
fn proxied(gaps: Gaps) -> Calls {
    let mut calls = Calls::always(&[METADATA]);
    calls.0.extend(guarded(gaps).0);
    for &(call, flags) in OPENS {
        calls.when(call, [bits(flags, O_TMPFILE, O_TMPFILE)]);
        if gaps.shared_tmp {
            calls.when(call, [bits(flags, O_CREAT, O_CREAT)]);
        }
    }
    if gaps.shared_tmp {
        CREATES.iter().for_each(|&(call, _)| calls.when(call, []));
    }
    if gaps.leaving {
        calls.when(SYS_kill, [is(0, 0)]);
    }
    calls
}

/// The calls that are safe only if `proxy` decides them.
fn guarded(gaps: Gaps) -> Calls {
    let signals = if gaps.signalling { SIGNALS } else { &[] };
    let grouping: &[_] = if gaps.leaving { &[SYS_setpgid] } else { &[] };
    Calls::always(&[signals, grouping])
}

fn forbidden(gaps: Gaps) -> Calls {
    const F_SETOWN_EX: i32 = 15;
    const SOCKET_TYPE: i32 = 0xf;
    let mut calls = Calls::always(&[FORBIDDEN, FORBIDDEN_OLD_FORMS]);
    calls.when(SYS_clone, [bits(0, CLONE_NEWUSER, CLONE_NEWUSER)]);
    // One end of a datagram pair can still send to any named socket.
    for kind in [SOCK_DGRAM, SOCK_RAW] {
        calls.when(SYS_socketpair, [bits(1, SOCKET_TYPE, kind)]);
    }
    calls.when(SYS_socketpair, [is_not(0, AF_UNIX)]);
    // These have the kernel send a signal, or hold up whoever else opens the file.
    for command in [F_SETOWN, F_SETOWN_EX, F_SETLEASE] {
        calls.when(SYS_fcntl, [is(1, command)]);
    }
    for request in [TIOCSTI, TIOCSETD] {
        calls.when(SYS_ioctl, [is(1, request as i32)]);
    }
    // A user may change the limits and priority of any of their processes; a run, only its own.
    for call in [
        SYS_prlimit64,
        SYS_setpriority,
        SYS_sched_setaffinity,
        SYS_sched_setattr,
        SYS_sched_setparam,
        SYS_sched_setscheduler,
    ] {
        calls.when(call, [is_not(0, 0)]);
    }
    calls.when(SYS_setpriority, [is_not(1, 0)]);
    for &(call, flags) in OPENS {
        // Landlock lets any file be opened for neither reading nor writing, which allows `ioctl`.
        calls.when(call, [bits(flags, 3, 3)]);
        if gaps.truncating {
            calls.when(call, [bits(flags, 3 | O_TRUNC, O_RDONLY | O_TRUNC)]);
        }
    }
    if gaps.truncating {
        calls.when(SYS_truncate, []);
    }
    if gaps.leaving {
        calls.when(SYS_setsid, []);
    }
    calls
}

/// Also every `ioctl` but a terminal's: a file system's can change a file that is open for reading.
fn unsupported() -> Calls {
    const TERMINAL: i32 = (b'T' as i32) << 8;
    let mut calls = Calls::always(&[UNSUPPORTED]);
    // A filter cannot say "masked and not equal", but it can say that some bit differs.
    for bit in (8..16).map(|place| 1 << place) {
        calls.when(SYS_ioctl, [bits(1, bit, !TERMINAL & bit)]);
    }
    calls
}

/// A test of the low half of an argument: its place, a comparison and a value.
type Test = (u8, SeccompCmpOp, i32);

fn is(place: u8, value: i32) -> Test {
    (place, SeccompCmpOp::Eq, value)
}

fn is_not(place: u8, value: i32) -> Test {
    (place, SeccompCmpOp::Ne, value)
}

fn bits(place: u8, mask: i32, value: i32) -> Test {
    (place, SeccompCmpOp::MaskedEq(mask as u64), value)
}

/// Calls, each with the tests that must all hold for it to match.
struct Calls(Vec<(c_long, Vec<Test>)>);

impl Calls {
    fn always(lists: &[&[c_long]]) -> Calls {
        Calls(
            lists
                .concat()
                .into_iter()
                .map(|call| (call, Vec::new()))
                .collect(),
        )
    }

    fn when(&mut self, call: c_long, tests: impl Into<Vec<Test>>) {
        self.0.push((call, tests.into()));
    }

    fn compile(self, action: SeccompAction) -> Result<BpfProgram, BackendError> {
        let not_ours = SeccompCondition::new(5, SeccompCmpArgLen::Qword, SeccompCmpOp::Ne, *TOKEN)?;
        let mut rules = BTreeMap::<_, Vec<_>>::new();
        for (call, tests) in self.0 {
            let mut conditions = Vec::new();
            for (place, comparison, value) in tests {
                conditions.push(SeccompCondition::new(
                    place,
                    SeccompCmpArgLen::Dword,
                    comparison,
                    value as u64,
                )?);
            }
            conditions.push(not_ours.clone());
            rules
                .entry(call)
                .or_default()
                .push(SeccompRule::new(conditions)?);
        }
        SeccompFilter::new(
            rules,
            SeccompAction::Allow,
            action,
            env::consts::ARCH.try_into()?,
        )?
        .try_into()
    }
}

fn refuse(calls: Calls, errno: i32) -> io::Result<()> {
    let program = calls.compile(SeccompAction::Errno(errno as u32));
    load(&program.map_err(io::Error::other)?, 0).map(drop)
}

fn listen(calls: Calls) -> io::Result<OwnedFd> {
    // seccompiler has no action for asking another process, so another stands in for it.
    let mut program = calls
        .compile(SeccompAction::Trace(0))
        .map_err(io::Error::other)?;
    for step in &mut program {
        if u32::from(step.code) == BPF_RET | BPF_K && step.k == SECCOMP_RET_TRACE {
            step.k = SECCOMP_RET_USER_NOTIF;
        }
    }
    let fd = load(&program, SECCOMP_FILTER_FLAG_NEW_LISTENER)?;
    // SAFETY: with that flag, the result is a new descriptor.
    Ok(unsafe { OwnedFd::from_raw_fd(fd as RawFd) })
}

/// seccompiler cannot match a range of calls. This one takes in the x32 forms of all the others.
fn unknown_calls() -> [sock_filter; 4] {
    let step = |code: u32, k, jf| sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    [
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JGE | BPF_K, FIRST_UNKNOWN_CALL, 1),
        step(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS as u32, 0),
        step(BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0),
    ]
}

fn load(steps: &[sock_filter], flags: c_ulong) -> io::Result<c_long> {
    let program = sock_fprog {
        len: steps.len() as u16,
        filter: steps.as_ptr().cast_mut().cast(),
    };
    // Without this, older kernels slow a filtered program down, and so change its verdict.
    let flags = flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    // SAFETY: seccompiler's steps are laid out as the kernel's, and the kernel only reads them.
    check(unsafe { syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program) })
}
