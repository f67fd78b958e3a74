//! Lists processes with `ps`, as POSIX has no call that does.

use std::process::{Command, Stdio};
use std::time::Duration;

use crate::sandbox::tool::SYSTEM_PATH;

#[derive(Debug, PartialEq)]
pub struct Process {
    pub id: i32,
    /// Whether it wants a processor or the disk.
    pub busy: bool,
    pub resident_kib: u64,
    pub cpu: Duration,
}

/// The live processes of a session. There are none where `ps` is missing.
pub fn in_session(session: i32) -> Vec<Process> {
    let listing = Command::new("ps")
        .args(["-A", "-opid=", "-ostate=", "-orss=", "-otime="])
        .env_clear()
        .env("PATH", SYSTEM_PATH)
        .stdin(Stdio::null())
        .output();
    let listing = listing.map(|output| output.stdout).unwrap_or_default();
    let lines = str::from_utf8(&listing).unwrap_or_default().lines();
    // SAFETY: `getsid` takes no pointer.
    let is_member = |process: &Process| unsafe { libc::getsid(process.id) } == session;
    lines.filter_map(parse).filter(is_member).collect()
}

fn parse(line: &str) -> Option<Process> {
    let [id, state, resident, time] = line.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    // Linux prints hours, minutes and seconds; macOS, minutes and seconds with a fraction.
    let mut parts = time.split(':').map(|part| part.parse::<f64>().ok());
    let seconds = parts.try_fold(0.0, |sum, part| Some(sum * 60.0 + part?))?;
    let process = Process {
        id: id.parse().ok()?,
        busy: state.starts_with(['R', 'D', 'U']),
        resident_kib: resident.parse().ok()?,
        cpu: Duration::try_from_secs_f64(seconds).ok()?,
    };
    (!state.starts_with('Z')).then_some(process)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_read_as_linux_and_macos_print_them() {
        let process = |busy, millis| Process {
            id: 41,
            busy,
            resident_kib: 2048,
            cpu: Duration::from_millis(millis),
        };
        assert_eq!(
            parse("  41 S  2048 01:00:03"),
            Some(process(false, 3_603_000))
        );
        assert_eq!(parse("41 R+   2048   1:02.25"), Some(process(true, 62_250)));
        assert_eq!(parse("41 Z 0 00:00:00"), None);
    }
}
