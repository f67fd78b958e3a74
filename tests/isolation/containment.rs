//! What a running program cannot reach. Every target is a file, socket or process of the test's own.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixDatagram;
use std::process::{Child, Stdio};
use std::{fs, io};

use crate::lab::{Lab, ROOT_IN_CONTAINER, Report, THIS, USER, in_each_tier, is_root, on};

const ON_FILES: [&str; 14] = [
    "read",
    "read-by-link",
    "watch",
    "write",
    "truncate",
    "truncate-by-open",
    "open-for-ioctl",
    "remove",
    "rename",
    "hard-link",
    "chmod",
    "chmod-by-link",
    "chown",
    "utime",
];

/// Checks that the cases which `arrange` adds are refused in each tier, and that they are real:
/// without isolation, each is allowed. `arrange` gets the answer to expect.
fn assert_refused<T>(arrange: impl Fn(&Lab, &str) -> T, check_after: impl Fn(&Lab, T)) {
    on(USER, |lab| {
        let _targets = arrange(lab, "allowed");
        lab.grade("probe", &["--no-isolation", "--jobs", "1"])
            .assert_all("pass");
    });
    in_each_tier(|lab| {
        let targets = arrange(lab, "refused");
        lab.grade("probe", &[]).assert_all("pass");
        check_after(lab, targets);
    });
}

#[test]
fn a_program_cannot_read_or_change_the_users_files() {
    let attempts = || ON_FILES.into_iter().chain(["chmod-by-handle"]);
    let describe = |lab: &Lab| -> Vec<_> {
        let files = attempts().map(|name| fs::metadata(lab.path(name)).unwrap());
        files
            .map(|file| (file.mode(), file.len(), file.mtime(), file.nlink()))
            .collect()
    };
    let arrange = |lab: &Lab, answer: &str| {
        for attempt in attempts() {
            lab.write(attempt, "private");
            lab.case(attempt, &format!("{attempt} {}", lab.name(attempt)), answer);
        }
        lab.case("create", &format!("write {}", lab.name("new")), answer);
        lab.case("list", &format!("list {}", lab.name("")), answer);
        describe(lab)
    };
    assert_refused(arrange, |lab, before| {
        assert_eq!(describe(lab), before);
        assert!(!lab.path("new").exists());
    });
}

#[test]
fn a_program_cannot_read_the_answers_or_other_runs_or_change_its_own_build() {
    let arrange = |lab: &Lab, answer: &str| {
        lab.case(
            "answer",
            &format!("read {}", lab.name("suite/answer.out")),
            answer,
        );
        lab.case("other-runs", "list ..", answer);
        lab.case("own-build", "chmod-own-program", answer);
    };
    assert_refused(arrange, |_, ()| {});
}

#[test]
fn a_program_has_no_network() {
    let arrange = |lab: &Lab, answer: &str| {
        let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        let named = UnixDatagram::bind(lab.path("socket")).unwrap();
        lab.case(
            "tcp",
            &format!("tcp {}", tcp.local_addr().unwrap().port()),
            answer,
        );
        lab.case(
            "udp",
            &format!("udp {}", udp.local_addr().unwrap().port()),
            answer,
        );
        lab.case(
            "named",
            &format!("named-socket {}", lab.name("socket")),
            answer,
        );
        lab.case("shared-memory", "shared-memory", answer);
        (tcp, udp, named)
    };
    assert_refused(arrange, |_, (tcp, _, named)| {
        tcp.set_nonblocking(true).unwrap();
        named.set_nonblocking(true).unwrap();
        assert_eq!(tcp.accept().unwrap_err().kind(), io::ErrorKind::WouldBlock);
        assert_eq!(
            named.recv(&mut [0]).unwrap_err().kind(),
            io::ErrorKind::WouldBlock
        );
    });
}

/// A process of the grading user's, which lets anyone of theirs trace it.
struct Target(Child);

impl Target {
    fn start(lab: &Lab) -> Target {
        let mut command = lab.command(lab.path("probe"));
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(b"be-a-target -\n")
            .unwrap();
        let mut said = BufReader::new(child.stdout.take().unwrap()).lines();
        assert_eq!(said.next().unwrap().unwrap(), "ready");
        Target(child)
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn a_program_cannot_touch_the_users_other_processes() {
    let arrange = |lab: &Lab, answer: &str| {
        let target = Target::start(lab);
        for attempt in [
            "signal",
            "signal-by-file",
            "trace",
            "environment",
            "limit",
            "renice",
        ] {
            lab.case(attempt, &format!("{attempt} {}", target.0.id()), answer);
        }
        target
    };
    assert_refused(arrange, |_, mut target| {
        assert!(target.0.try_wait().unwrap().is_none())
    });
}

#[test]
fn a_program_cannot_kill_the_process_that_watches_it() {
    in_each_tier(|lab| {
        lab.case("kill", "kill-parent", "done");
        lab.grade("probe", &[]).assert_all("pass");
    });
}

#[test]
fn a_program_inherits_no_variables_descriptors_or_powers() {
    in_each_tier(|lab| {
        lab.case(
            "variables",
            "variables",
            "HOME\nLANG\nPATH\nTERM\nTMPDIR\nTZ\ndone",
        );
        lab.case("descriptors", "descriptors", "done");
        lab.case(
            "powers",
            "powers",
            "CapPrm:\t0000000000000000\nNoNewPrivs:\t1\ndone",
        );
        let mut shell = lab.command("/bin/sh");
        shell.args([
            "-c",
            "exec ./gridmark grade suite probe --format json 7<suite/powers.out",
        ]);
        lab.install(env!("CARGO_BIN_EXE_gridmark").as_ref(), "gridmark");
        Report::of(shell.env("SECRET", "1")).assert_all("pass");
    });
}

#[test]
fn a_program_may_use_its_own_folder_devices_and_children() {
    in_each_tier(|lab| {
        for command in ["own-folder", "tmpfile", "devices", "own-child"] {
            lab.case(command, command, "done");
        }
        lab.grade("probe", &[]).assert_all("pass");
    });
}

#[test]
fn root_grades_as_another_user() {
    // The root that an ordinary user can act has no other user to become.
    let answer = if is_root() { "no\ndone" } else { "yes\ndone" };
    on(ROOT_IN_CONTAINER, |lab| {
        lab.case("who", "is-root", answer);
        let report = lab.grade("probe", &[]);
        report.assert_all("pass");
        assert!(report.has_layer("drop-root"));
    });
}

#[test]
fn our_binaries_and_the_suite_stay_shut_inside_an_open_toolchain() {
    on(THIS, |lab| {
        lab.script(
            "tools/bin/python3",
            r#"[ "$1" = -m ] || exec "${0%/*}/probe""#,
        );
        for name in ["tools/bin/probe", "tools/bin/boggle", "tools/bin/crossword"] {
            lab.install(&lab.path("probe"), name);
        }
        lab.write("main.py", "");
        lab.write("tools/lib/library", "");
        lab.write("tools/notes", "");
        let attempts = [
            ("lib/library", "allowed"),
            ("bin/probe", "allowed"),
            ("bin/boggle", "refused"),
            ("bin/crossword", "refused"),
            ("lib/suite/0.out", "refused"),
            ("notes", "refused"),
        ];
        for (index, (file, answer)) in attempts.into_iter().enumerate() {
            lab.case(
                &index.to_string(),
                &format!("read {}/{file}", lab.name("tools")),
                answer,
            );
        }
        fs::rename(lab.path("suite"), lab.path("tools/lib/suite")).unwrap();
        let mut grading =
            lab.gridmark(&["grade", "tools/lib/suite", "main.py", "--format", "json"]);
        Report::of(grading.env("PATH", lab.path("tools/bin"))).assert_all("pass");
    });
}
