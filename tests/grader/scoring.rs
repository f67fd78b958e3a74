//! How verdicts become points.

use predicates::str::contains;

use crate::support::{Rig, echo_case, verdicts};

fn three_cases() -> Rig {
    let cases = [
        ("a", "echo.same", "a\n"),
        ("b", "echo.other", "b\n"),
        ("blank", "echo.blank", "\n"),
    ];
    Rig::echoing(
        "",
        &cases
            .map(|(name, clause, text)| echo_case(name, clause, text))
            .concat(),
    )
}

#[test]
fn a_decided_clause_is_a_note_unless_strict() {
    let rig = three_cases();
    rig.script("no-blanks", "grep .");
    let report = rig.json("grade suite no-blanks", 0);
    assert_eq!(
        (&report["score"], &report["cases"][2]["scored"]),
        (&10.0.into(), &false.into())
    );
    assert_eq!(verdicts(&report), ["pass", "pass", "wrong_output"]);
    assert_eq!(rig.json("grade suite no-blanks --strict", 1)["score"], 6.67);
}

#[test]
fn rounding_never_lifts_a_score_to_full_marks() {
    let rig = three_cases();
    rig.edit(
        "suite/suite.toml",
        "points = 10",
        "points = 0.004\n[[group]]\nname = \"h\"\npoints = 5",
    );
    rig.write("suite/h/cases.toml", echo_case("a", "echo.same", "a\n"))
        .script("only-a", "echo a");
    let report = rig.json("grade suite only-a", 1);
    assert_eq!(
        (&report["score"], &report["max_score"]),
        (&4.99.into(), &5.0.into())
    );
}

#[test]
fn failing_a_required_group_zeroes_the_score_and_says_so() {
    let rig = three_cases();
    rig.edit(
        "suite/suite.toml",
        "points = 10",
        "points = 10\nrequired = true",
    )
    .script("only-a", "echo a");
    rig.run("grade suite only-a")
        .code(1)
        .stdout(contains("0 / 10 (the group `g` is required"));
    let report = rig.json("grade suite only-a", 1);
    let causes = report["causes"].as_array().unwrap().iter();
    let costs = causes.map(|cause| cause["cost"].as_f64().unwrap());
    assert_eq!(costs.sum::<f64>(), 10.0);
}

#[test]
fn only_selects_by_name_wildcard_or_clause_and_keeps_each_cases_worth() {
    let rig = three_cases();
    for pattern in ["g/b", "echo.other"] {
        let report = rig.json(&format!("grade suite echo --only {pattern}"), 0);
        assert_eq!(
            (verdicts(&report).len(), &report["max_score"]),
            (1, &5.0.into())
        );
    }
    assert_eq!(
        verdicts(&rig.json("grade suite echo --only 'g/b*'", 0)).len(),
        2
    );
    rig.run("grade suite echo --only nothing")
        .code(2)
        .stderr(contains("no case matches `nothing`"));
}

#[test]
fn a_group_on_request_runs_only_when_named_and_its_failure_is_then_status_1() {
    let rig = three_cases();
    rig.edit(
        "suite/suite.toml",
        "points = 10",
        "points = 10\n[[group]]\nname = \"race\"\npoints = 0\non_request = true",
    );
    rig.write("suite/race/x.in", "1\n")
        .write("suite/race/x.out", "2\n");
    assert_eq!(
        verdicts(&rig.json("grade suite echo --only '*'", 0)).len(),
        3
    );
    assert_eq!(
        verdicts(&rig.json("grade suite echo --only race", 1)),
        ["wrong_output"]
    );
}

#[test]
fn a_pass_counts_only_when_the_case_that_it_needs_has_passed() {
    let cases = echo_case("accepts", "echo.same", "a\n")
        + &echo_case("refuses", "echo.other", "")
        + "needs = [\"g/accepts\"]";
    let rig = Rig::echoing("", &cases);
    rig.script("silent", "true");
    let report = rig.json("grade suite silent --only refuses", 1);
    assert_eq!(
        (verdicts(&report), &report["score"]),
        (vec!["wrong_output", "skipped"], &0.0.into())
    );
}

#[test]
fn another_wording_is_right_only_if_used_throughout() {
    let wording = "[[wording]]\nname = \"Loud\"\nreplace = [[\"a\", \"A\"], [\"b\", \"B\"]]";
    let rig = Rig::echoing(
        wording,
        &(echo_case("a", "echo.same", "a\n") + &echo_case("b", "echo.same", "b\n")),
    );
    rig.script("loud", "tr ab AB").script("mixed", "tr a A");
    assert_eq!(rig.json("grade suite loud", 0)["wording"], "Loud");
    assert_eq!(
        rig.json("grade suite echo", 0)["wording"],
        serde_json::Value::Null
    );
    assert_eq!(rig.json("grade suite mixed", 1)["score"], 5.0);
}

#[test]
fn stderr_the_exit_status_and_saved_files_are_checked_when_a_case_asks() {
    let case = "[[case]]\nname = \"x\"\nclauses = [\"echo.same\"]\nstdout = \"\"\nstderr_lines = 1\nexit = 3\n\
                files = { \"in/given\" = \"a\" }\nsaves = { copy = \"a\" }\nabsent = [\"junk\"]";
    let rig = Rig::echoing("", case);
    for (body, verdict) in [
        ("cp in/given copy; echo no >&2; exit 3", "pass"),
        ("cp in/given copy; echo no >&2; exit 0", "wrong_exit"),
        ("cp in/given copy; exit 3", "wrong_output"),
        (
            "cp in/given copy; echo no >&2; echo more >&2; exit 3",
            "wrong_output",
        ),
        ("echo b > copy; echo no >&2; exit 3", "wrong_output"),
        ("ln -s in/given copy; echo no >&2; exit 3", "wrong_output"),
        (
            "cp in/given copy; : > junk; echo no >&2; exit 3",
            "wrong_output",
        ),
    ] {
        rig.script("program", body);
        let report = rig.json("grade suite program", i32::from(verdict != "pass"));
        assert_eq!(verdicts(&report), [verdict], "{body}");
    }
}

#[test]
fn a_checker_decides_by_42_or_43_and_any_other_end_is_not_the_students_fault() {
    let rig = Rig::doubling();
    let check = "read got; read want < \"$2\"; [ \"$got\" -ge \"$want\" ] && exit 42\n\
                 echo \"too small for $(cat \"$1\")\" > \"$3/judgemessage.txt\"; exit 43";
    rig.script("check", check)
        .script("broken", "exit 0")
        .script("ten", "echo 10");
    let report = rig.json("grade suite ten --compare checker=check", 1);
    assert_eq!(verdicts(&report), ["pass", "wrong_output"]);
    assert_eq!(
        report["cases"][1]["failure"]["message"],
        "the checker rejects the output: too small for 21"
    );
    rig.run("grade suite ten --compare checker=broken")
        .code(2)
        .stdout(contains("UNJUDGED"))
        .stderr(contains("42 or 43 on 1"));
}

#[test]
fn a_leak_is_a_note_under_valgrind_and_skipped_without_it() {
    let rig = Rig::doubling();
    rig.write(
        "suite/suite.toml",
        "format = 1\n[[group]]\nname = \"leaks\"\npoints = 0\nmemcheck = true\n",
    );
    rig.write("suite/leaks/x.in", "")
        .write("suite/leaks/x.out", "");
    rig.write(
        "leak.c",
        "#include <stdlib.h>\nvoid *volatile kept;\nint main(void) { kept = malloc(9); }\n",
    );
    rig.shell("cc leak.c -o leak");
    let without = rig
        .command("grade suite leak")
        .env("PATH", "/nowhere")
        .assert();
    without
        .code(0)
        .stdout(contains("Skipped 1 case: valgrind is not installed"));
    if crate::support::has_tool("valgrind") {
        assert_eq!(verdicts(&rig.json("grade suite leak", 1)), ["memory_error"]);
    }
}

#[test]
fn cases_are_weighted_and_a_group_may_be_all_or_nothing() {
    let rig = Rig::with_cases(
        "",
        "[[case]]\nname = \"x\"\npoints = 3\nstdout = \"5\\n\"\n[[case]]\nname = \"y\"\nstdout = \"6\\n\"\n",
    );
    rig.script("five", "echo 5");
    assert!(rig.text("grade suite five", 1).contains("Score: 3 / 4"));
    rig.edit(
        "suite/suite.toml",
        "name = \"g\"",
        "name = \"g\"\nall_or_nothing = true",
    );
    assert!(rig.text("grade suite five", 1).contains("Score: 0 / 4"));
    assert_eq!(rig.json("grade suite five", 1)["cases"][0]["score"], 0.0);
}
