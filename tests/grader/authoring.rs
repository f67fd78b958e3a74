//! `new` and `record`.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::{Desk, echo_case, quoted};

#[test]
fn new_never_writes_into_a_folder_that_is_in_use() {
    let desk = Desk::new();
    desk.write("suite/spec.md", "mine").run("new suite").code(2);
    assert_eq!(desk.read("suite/spec.md"), "mine");
}

#[test]
fn a_copy_of_a_built_in_suite_can_be_changed_and_keeps_its_generator() {
    let desk = Desk::new();
    desk.run("new ours --from boggle").success();
    desk.edit(
        "ours/suite.toml",
        "name = \"fresh\"\npoints = ",
        "name = \"fresh\"\nhidden = true\npoints = 10",
    );
    let reference = quoted(env!("CARGO_BIN_EXE_boggle"));
    let report = desk.json(&format!("grade ours {reference} --only fresh --seed 5"), 0);
    assert!(report["score"].as_f64().unwrap() > 100.0);
    assert_eq!(report["cases"][0]["hidden"], true);
}

#[test]
fn record_fills_in_what_is_missing_and_changes_nothing_else_unasked() {
    let desk = Desk::doubling();
    desk.write("suite/3.in", "4\n")
        .write("suite/2.out", "41\n")
        .script("twice", "read n; echo $((2 * n))");
    desk.run("record suite twice")
        .code(1)
        .stdout(contains("-41\n+42").and(contains("--update")));
    assert_eq!(
        [desk.read("suite/2.out"), desk.read("suite/3.out")],
        ["41\n", "8\n"]
    );
    desk.run("record suite twice --update")
        .success()
        .stdout(contains("-41\n+42"));
    desk.run("grade suite twice")
        .success()
        .stdout(contains("3 / 3"));
}

#[test]
fn record_updates_an_inline_answer_and_keeps_the_comments() {
    let case =
        echo_case("x", "echo.same", "a").replace("stdout = \"a\"", "# Why.\nstdout = \"b\" # So.");
    let desk = Desk::echoing("", &case);
    desk.run("record suite echo --update").success();
    assert_eq!(
        desk.read("suite/g/cases.toml"),
        case.replace("\"b\"", "\"a\"")
    );
}

#[test]
fn record_keeps_nothing_from_a_run_that_went_wrong() {
    let desk = Desk::new();
    desk.write("suite/x.in", "");
    for body in [
        "echo half; kill -SEGV $$",
        "echo broken >&2; exit 1",
        "printf 'a\\r\\n'",
    ] {
        desk.script("bad", body)
            .run("record suite bad")
            .code(1)
            .stdout(contains("failed"));
        assert!(!desk.path("suite/x.out").exists());
    }
}
