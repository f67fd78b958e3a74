//! The control run: a machine that cannot build or run a correct program gives no score.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::{DOUBLER_C, Rig, has_tool};

/// A rig whose `cc` refuses everything, as one with a broken installation does, and its `PATH`.
fn with_broken_compiler() -> (Rig, String) {
    let rig = Rig::doubling();
    rig.script(
        "tools/cc",
        "echo 'cc: error: stdio.h is corrupt' >&2; exit 1",
    );
    let path = rig.path("tools").display().to_string();
    (rig, path)
}

#[test]
fn a_build_that_fails_for_every_program_is_unjudged() {
    let (rig, path) = with_broken_compiler();
    rig.write("hw.c", DOUBLER_C);
    let run = rig.command("grade suite hw.c").env("PATH", path).assert();
    run.code(2)
        .stdout(contains("cannot build even a tiny correct C program").and(contains("is corrupt")));
}

#[test]
fn the_doctor_tells_a_broken_compiler_from_a_missing_one() {
    let (rig, path) = with_broken_compiler();
    let run = rig.command("doctor").env("PATH", path).assert();
    run.code(2)
        .stdout(contains("tools/cc does not work"))
        .stdout(contains("not found: javac"))
        .stdout(contains("Sanitizers     do not work"));
}

#[test]
fn a_limit_that_no_program_in_the_language_can_keep_is_unjudged() {
    if has_tool("python3") {
        let rig = Rig::doubling();
        rig.write("suite/suite.toml", "format = 1\n[limits]\nmemory_mib = 2\n")
            .write("hw.py", "print(2 * int(input()))\n");
        let reason = rig.unjudged("grade suite hw.py");
        assert!(reason.contains("tiny correct Python program"), "{reason}");
    }
}
