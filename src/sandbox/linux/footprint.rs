//! Keeps a supervisor's own memory out of a program's peak.
//!
//! The kernel's peak for a process includes what it held before `exec`. For a supervisor's child that
//! is mostly our code, which is mapped up to 2 MiB at a time as it runs. So the child's last acts
//! are to drop that code and reset its peak. If they fail, a tiny program seems a few MiB larger.

use std::ffi::c_char;
use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::fd::{AsRawFd, RawFd};

use rustix::param::page_size;

use crate::sandbox::launch::ExecArgs;

/// Our code and constants, as the start and length of what lies before and after the function that drops it.
#[derive(Clone, Copy, Default)]
pub struct Code {
    before: (usize, usize),
    after: (usize, usize),
}

impl Code {
    pub fn locate() -> Code {
        let page = page_size();
        let kept = drop_code_and_exec as *const () as usize / page * page;
        let maps = fs::read_to_string("/proc/self/maps").unwrap_or_default();
        let mut mappings = maps.lines().filter_map(read_only_file);
        let Some(mut code) = mappings.next() else {
            return Code::default();
        };
        // A linker lays an executable out as constants and code, then all that is ever written.
        while !code.contains(&kept) {
            match mappings.next() {
                Some(next) if next.start == code.end => code.end = next.end,
                _ => return Code::default(),
            }
        }
        let resume = code.end.min(kept + 2 * page);
        Code {
            before: (code.start, kept - code.start),
            after: (resume, code.end - resume),
        }
    }
}

/// The addresses in a line of `/proc/self/maps`, if it maps a file for reading only.
fn read_only_file(line: &str) -> Option<Range<usize>> {
    let (range, _) = line
        .split_once(" r-")
        .filter(|(_, rest)| rest.contains(" /"))?;
    let (start, end) = range.split_once('-')?;
    let address = |digits| usize::from_str_radix(digits, 16).ok();
    Some(address(start)?..address(end)?)
}

/// The file through which a process resets its own peak. It must be opened before Landlock is applied.
pub struct PeakReset {
    code: Code,
    control: Option<File>,
}

impl PeakReset {
    pub fn open(code: Code) -> PeakReset {
        let control = File::options()
            .write(true)
            .open("/proc/self/clear_refs")
            .ok();
        PeakReset { code, control }
    }

    /// Returns only if `execve` fails.
    pub fn exec(&self, args: &ExecArgs) -> io::Error {
        let control = self.control.as_ref().map_or(-1, File::as_raw_fd);
        let [argv, envp] = args.pointers();
        // SAFETY: both arrays end in null, and point to C strings that outlive the call.
        unsafe { drop_code_and_exec(self.code, control, argv, envp) };
        io::Error::last_os_error()
    }
}

/// Calls nothing of ours, which would bring the code back.
#[inline(never)]
unsafe fn drop_code_and_exec(
    code: Code,
    control: RawFd,
    argv: *const *const c_char,
    envp: *const *const c_char,
) {
    let reset_peak = b'5';
    // SAFETY: the dropped pages are read-only copies of our file, and are read back if they are
    // needed again. The caller vouches for the arrays.
    unsafe {
        libc::madvise(code.before.0 as _, code.before.1, libc::MADV_DONTNEED);
        libc::madvise(code.after.0 as _, code.after.1, libc::MADV_DONTNEED);
        libc::write(control, &raw const reset_peak as _, 1);
        libc::execve(*argv, argv, envp);
    }
}
