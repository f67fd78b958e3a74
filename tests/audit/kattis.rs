//! A Kattis package's submissions, against the verdicts that it declares.

use predicates::str::contains;
use serde_json::Value;

use crate::support::Rig;

const RIGHT: &str = "read n; echo $((2 * n))";
const WRONG_THEN_CRASHES: &str = "read n; [ $n = 1 ] || exit 3; echo 0";

fn package(settings: &str) -> Rig {
    let rig = Rig::new();
    rig.write("p/problem.yaml", format!("name: Twice\n{settings}\n"))
        .write("p/.timelimit", "0.2");
    rig.write("p/data/sample/1.in", "1\n")
        .write("p/data/sample/1.ans", "2\n");
    rig.write("p/data/secret/big.in", "21\n")
        .write("p/data/secret/big.ans", "42\n");
    rig.script("p/submissions/accepted/right", RIGHT);
    rig
}

fn current() -> Rig {
    package("problem_format_version: 2025-09\nlimits:\n  time_limit: 0.2")
}

fn verdicts(audit: &Value) -> Vec<String> {
    let all = audit["submissions"].as_array().unwrap().iter();
    all.map(|one| {
        format!(
            "{} {}",
            one["verdict"].as_str().unwrap(),
            one["as_declared"]
        )
    })
    .collect()
}

#[test]
fn each_submission_gets_the_verdict_of_its_folder() {
    let rig = package("");
    rig.script("p/submissions/run_time_error/exits", "echo 0; exit 1")
        .script(
            "p/submissions/time_limit_exceeded/spins",
            "while :; do :; done",
        )
        .script("p/submissions/wrong_answer/two", "echo 2")
        .script("p/submissions/notes/unused", "echo 2");
    let audit = rig.json("audit p", 0);
    assert_eq!(
        verdicts(&audit),
        ["AC true", "RTE true", "TLE true", "WA true"]
    );
    assert_eq!(
        audit["skipped"][0],
        "The package declares no verdict for notes/unused."
    );
}

#[test]
fn a_submission_in_the_wrong_folder_fails_the_audit() {
    let rig = package("");
    rig.script("p/submissions/accepted/two", "echo 2")
        .script("p/submissions/wrong_answer/right", RIGHT);
    rig.run("audit p")
        .code(1)
        .stdout(contains(
            "accepted/two gets WA in secret/big, where it may get only AC",
        ))
        .stdout(contains("wrong_answer/right should get WA, and never does"));
}

#[test]
fn only_the_current_format_holds_a_submission_to_its_later_failures() {
    for (rig, status) in [(package(""), 0), (current(), 1)] {
        rig.script("p/submissions/wrong_answer/both", WRONG_THEN_CRASHES);
        assert_eq!(
            rig.json("audit p", status)["submissions"][1]["verdict"],
            "WA"
        );
    }
}

#[test]
fn submissions_yaml_replaces_a_folders_rule_and_adds_others() {
    let rig = current();
    rig.script("p/submissions/wrong_answer/both", WRONG_THEN_CRASHES);
    let with = |more: &str| {
        let rules = format!("wrong_answer:\n  permitted: [WA, RTE]\n{more}");
        rig.write("p/submissions/submissions.yaml", rules)
            .run("audit p")
    };
    with("'*/{both,other}':\n  secret/b*:\n    required: [RTE]").success();
    with("'*/{both,other}':\n  sample:\n    required: [RTE]")
        .code(1)
        .stdout(contains("should get RTE in sample"));
    with("accepted/*:\n  permited: [AC]")
        .code(2)
        .stderr(contains("Did you mean `permitted`?"));
}
