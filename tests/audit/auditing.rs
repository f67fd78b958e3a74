//! Each thing that an audit must notice, brought about in a suite that is otherwise clean.

use predicates::str::contains;
use serde_json::json;

use crate::support::{Rig, echo_case};

fn starter() -> Rig {
    let rig = Rig::new();
    rig.run("new suite").success();
    rig
}

#[test]
fn a_new_suite_passes_its_audit_which_says_what_caught_the_fault() {
    let audit = starter().text("audit suite", 0);
    assert!(
        audit.contains("sum-in-32-bits breaks sum.range") && audit.contains("large/past-32-bits")
    );
}

fn notices(file: &str, old: &str, new: &str, problem: &str) {
    let rig = starter();
    rig.edit(&format!("suite/{file}"), old, new);
    for command in ["audit suite", "audit suite --fail-fast"] {
        rig.run(command).code(1).stdout(contains(problem));
    }
}

#[test]
fn failing_fast_gives_one_case_and_no_cost() {
    let audit = starter().json("audit suite --fail-fast", 0);
    assert_eq!(audit["faults"][0]["cases"], json!(["large/past-32-bits"]));
    assert_eq!(audit["faults"][0]["cost"], json!(null));
}

#[test]
fn a_clause_that_no_case_cites() {
    let extra = "### `sum.spare` (stated)\nA rule.\n\n### `sum.range`";
    notices(
        "spec.md",
        "### `sum.range`",
        extra,
        "no case cites clause `sum.spare`",
    );
}

#[test]
fn a_case_that_cites_no_known_clause() {
    notices(
        "large/cases.toml",
        "sum.range",
        "sum.wide",
        "the spec has no clause `sum.wide`",
    );
    notices("large/cases.toml", "\"sum.range\"", "", "cites no clause");
}

#[test]
fn a_golden_that_the_reference_fails_even_if_it_is_a_note() {
    notices(
        "basics/cases.toml",
        "\"0\\n\"",
        "\"none\\n\"",
        "the reference fails basics/no-integers",
    );
}

#[test]
fn a_correct_solution_that_loses_points() {
    notices(
        "submissions/faults.toml",
        "\"sum.c\"",
        "\"../generate.c\"",
        "the correct solution loses points",
    );
}

#[test]
fn a_correct_solution_that_comes_near_a_limit() {
    let greedy = "static volatile char all[230 << 20]; for (long i = 0; i < 230 << 20; i += 4096) all[i] = 1;";
    let rig = starter();
    rig.write(
        "suite/submissions/greedy.c",
        rig.read("suite/submissions/sum.c")
            .replace("return 0;", greedy),
    );
    rig.write("suite/submissions/faults.toml", "solution = \"greedy.c\"\n");
    rig.run("audit suite")
        .code(1)
        .stdout(contains("comes near a limit"));
}

#[test]
fn a_fault_that_survives() {
    notices(
        "submissions/faults.toml",
        "(int)",
        "(long long)",
        "the fault `sum-in-32-bits` survives",
    );
}

#[test]
fn a_fault_that_is_blamed_on_another_clause() {
    notices(
        "submissions/faults.toml",
        "\"sum.range\"",
        "\"sum.negative\"",
        "is not blamed on `sum.negative`",
    );
}

#[test]
fn a_fault_that_loses_points_only_by_not_building() {
    notices(
        "submissions/faults.toml",
        "(int)",
        "(nonsense)",
        "does not build",
    );
}

#[test]
fn a_fair_variant_that_loses_points() {
    notices(
        "submissions/faults.toml",
        "== EOF",
        "!= EOF",
        "the fair variant `silent-without-input` loses points",
    );
}

#[test]
fn an_edit_that_no_longer_fits_the_solution_is_an_error() {
    let rig = starter();
    rig.edit(
        "suite/submissions/sum.c",
        "sum += number",
        "sum = sum + number",
    );
    rig.run("audit suite")
        .code(2)
        .stderr(contains("faults.toml:5"));
}

#[test]
fn a_fault_that_costs_more_than_the_file_allows_unless_it_is_an_exception() {
    let rig = starter();
    let faults = "suite/submissions/faults.toml";
    let cost = rig.json("audit suite", 0)["faults"][0]["cost"].as_f64();
    let cost = cost.unwrap();
    rig.edit(faults, "solution =", "max_cost = 0.5\nsolution =");
    let problem = format!("costs {cost:.2} of 10 points, and may cost at most 0.5");
    rig.run("audit suite").code(1).stdout(contains(problem));

    rig.edit(
        faults,
        "[[fault]]",
        &format!("[[fault]]\nmax_cost = {cost}"),
    );
    let line = format!("loses {cost:.2} (at most {cost})");
    rig.run("audit suite").success().stdout(contains(line));
}

#[test]
fn a_stated_clause_with_no_fault_is_reported_and_the_audit_stays_clean() {
    let rig = Rig::echoing(
        "",
        &[("a", "echo.same"), ("b", "echo.other"), ("c", "echo.blank")]
            .map(|(name, clause)| echo_case(name, clause, name))
            .concat(),
    );
    let without_fault = |line| rig.json(line, 0)["clauses_without_fault"].clone();
    assert_eq!(
        without_fault("audit suite"),
        json!(["echo.same", "echo.other"])
    );

    rig.script("suite/submissions/echo", "cat").write(
        "suite/submissions/faults.toml",
        "solution = 'echo'
         fault = [{ name = 'shouts', clause = 'echo.same', edits = [['cat', 'tr a A']] }]
         variant = [{ name = 'plain', clause = 'echo.blank', edits = [['cat', 'tr c C']] }]",
    );
    assert_eq!(
        without_fault("audit suite --only plain"),
        json!(["echo.other"])
    );
    let note = "The audit has no fault for 1 stated clause: echo.other.";
    assert!(rig.text("audit suite", 0).contains(note));
}
