//! What gridmark finds out about a machine, and what it does when the machine falls short.

use std::process::Command;

use crate::lab::{
    Machine, ROOT_IN_CONTAINER, THIS, USER, USER_WITHOUT_NAMESPACES, in_each_tier, is_root, on,
};

/// Checks for status 2, no report, and a message with these words.
#[track_caller]
fn assert_not_judged(command: &mut Command, words: &str) {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    assert!(
        String::from_utf8_lossy(&output.stderr).contains(words),
        "{output:?}"
    );
    assert!(
        !String::from_utf8_lossy(&output.stdout).contains("verdict"),
        "{output:?}"
    );
}

#[test]
fn the_report_and_the_doctor_name_the_layers_of_each_tier() {
    for machine in [USER, USER_WITHOUT_NAMESPACES, ROOT_IN_CONTAINER] {
        on(machine, |lab| {
            let unshare = [
                "-c",
                "unshare --map-root-user --pid --fork --mount-proc true",
            ];
            let has_namespaces = lab
                .command("/bin/sh")
                .args(unshare)
                .output()
                .unwrap()
                .status
                .success();
            lab.case("x", "nothing", "done");
            let report = lab.grade("probe", &[]);
            let doctor = lab.gridmark(&["doctor"]).output().unwrap();
            assert!(doctor.status.success());
            let doctor = String::from_utf8(doctor.stdout).unwrap();
            for (layer, is_on) in [
                ("landlock", true),
                ("seccomp", true),
                ("namespaces", has_namespaces),
                ("drop-root", machine == ROOT_IN_CONTAINER),
                ("limits", true),
            ] {
                assert_eq!(report.has_layer(layer), is_on, "{layer}");
                let mut rows = doctor
                    .lines()
                    .map(|line| line.split_whitespace().take(2).collect::<Vec<_>>());
                assert!(
                    rows.any(|row| row == [layer, if is_on { "on" } else { "off" }]),
                    "{doctor}"
                );
            }
        });
    }
}

#[test]
fn without_landlock_gridmark_stops_unless_told_to_go_on() {
    on(Machine("user no-landlock"), |lab| {
        lab.case("x", "nothing", "done");
        assert_not_judged(&mut lab.grading("probe", &[]), "--no-isolation");
        assert_not_judged(&mut lab.gridmark(&["doctor"]), "--no-isolation");
        let report = lab.grade("probe", &["--no-isolation"]);
        report.assert_all("pass");
        assert_eq!(report.json["isolation"], serde_json::json!(["limits"]));
    });
}

#[test]
fn without_landlock_root_is_still_given_up() {
    on(Machine("root container no-landlock"), |lab| {
        lab.case(
            "who",
            "is-root",
            if is_root() { "no\ndone" } else { "yes\ndone" },
        );
        let report = lab.grade("probe", &["--no-isolation"]);
        report.assert_all("pass");
        assert_eq!(report.has_layer("drop-root"), is_root());
    });
}

#[test]
fn under_a_seccomp_supervisor_a_build_works_and_chmod_still_changes_nothing_outside() {
    on(Machine("user supervised"), |lab| {
        lab.write("private", "");
        let mode = || lab.path("private").metadata().unwrap().permissions();
        let before = mode();
        lab.pair("x", "", "");
        let source = format!(
            "#include <sys/stat.h>\nint main(void) {{ chmod({:?}, 0777); }}",
            lab.name("private")
        );
        lab.write("main.c", source);
        lab.grade("main.c", &[]).assert_all("pass");
        assert_eq!(mode(), before);
    });
}

#[test]
fn the_stack_is_the_same_whatever_the_users_own_limit() {
    on(Machine("small-stack"), |lab| {
        lab.case("stack", "stack", "8388608\ndone");
        lab.grade("probe", &[]).assert_all("pass");
    });
}

#[test]
fn a_full_disk_is_never_a_verdict() {
    on(Machine("small-disk"), |lab| {
        lab.case("writes", "one-file 4", "done");
        assert_not_judged(&mut lab.grading("probe", &[]), "TMPDIR");
        lab.write(
            "large.c",
            "char table[4 << 20] = {1};\nint main(void) { return table[1]; }\n",
        );
        assert_not_judged(&mut lab.grading("large.c", &[]), "TMPDIR");
    });
}

#[test]
fn a_failed_fork_is_never_a_verdict() {
    on(Machine("user no-fork"), |lab| {
        lab.case("x", "nothing", "done");
        assert_not_judged(&mut lab.grading("probe", &[]), "cannot start");
    });
}

#[test]
fn a_missing_compiler_is_never_a_verdict() {
    on(THIS, |lab| {
        lab.case("x", "nothing", "done");
        lab.write("main.c", "int main(void) {}\n");
        assert_not_judged(
            lab.grading("main.c", &[]).env("PATH", lab.path("empty")),
            "cc",
        );
    });
}

#[test]
fn a_dialogue_is_carried_through_in_each_tier() {
    in_each_tier(|lab| {
        lab.install(env!("CARGO_BIN_EXE_board-builder").as_ref(), "builder");
        let output = lab
            .gridmark(&["grade", "board-builder", "builder", "--only", "size"])
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stdout)
        );
    });
}
