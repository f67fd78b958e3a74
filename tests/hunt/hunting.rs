//! Fresh cases and `hunt`.

use predicates::str::contains;
use serde_json::Value;

use crate::support::{Rig, in_checkout, quoted};

/// The starter suite, and a solution that drops each number above 50.
fn starter() -> Rig {
    let rig = Rig::new();
    rig.run("new suite").success();
    rig.write("wrong.c", rig.read("suite/submissions/sum.c"));
    rig.edit(
        "wrong.c",
        "sum += number",
        "sum += number > 50 ? 0 : number",
    );
    rig
}

#[test]
fn a_suites_own_generator_is_hunted_down_to_one_token() {
    let rig = starter();
    let hunt = rig.json("hunt suite wrong.c", 1);
    let found = &hunt["found"];
    assert_eq!(hunt["format"], 1);
    assert_eq!(found["stdin"].as_str().unwrap().trim(), "51");
    assert_eq!([&found["expected"], &found["actual"]], ["51\n", "0\n"]);
    assert_eq!(rig.json("hunt suite wrong.c --jobs 1", 1), hunt);
}

#[test]
fn shrinking_stays_within_what_the_validator_accepts() {
    let rig = starter();
    rig.script("suite/generate", "echo $(($1 % 9)) 77 5 5")
        .script("suite/validate", "[ $(wc -w) -ge 2 ]");
    rig.edit(
        "suite/suite.toml",
        "\"generate.c\"",
        "\"sh generate\"\nvalidator = \"validate\"",
    );
    assert_eq!(
        rig.json("hunt suite wrong.c", 1)["found"]["stdin"],
        "0 51\n"
    );
}

#[test]
fn a_saved_finding_is_a_golden_that_the_fault_fails_and_the_solution_passes() {
    let rig = starter();
    for _ in 0..2 {
        rig.run("hunt suite wrong.c --save suite/basics").code(1);
    }
    rig.run("grade suite wrong.c --only hunt-")
        .code(1)
        .stdout(contains("0 of 1 scored case passed"));
    rig.run("grade suite suite/submissions/sum.c --only hunt-")
        .success();
}

#[test]
fn a_correct_program_is_not_accused() {
    let rig = Rig::new();
    for (suite, solution) in [
        ("boggle", "boggle/correct"),
        ("crossword", "crossword/correct"),
    ] {
        let solution = in_checkout(&format!("tests/submissions/{solution}"));
        for mode in ["", "--fuzz"] {
            let hunt = rig.json(&format!("hunt {suite} {solution} --seconds 1 {mode}"), 0);
            assert_eq!(hunt["found"], Value::Null);
        }
    }
}

#[test]
fn tried_counts_the_inputs_up_to_the_first_that_fails() {
    let fresh = |recipe| {
        format!("[[case]]\nclauses = [\"echo.same\"]\nname = {recipe:?}\ngenerate = {recipe:?}\n")
    };
    let cases = ["a", "b", "c", "d", "e", "f"].map(fresh).concat();
    let rig = Rig::echoing("reference = \"same\"\ngenerator = \"generate\"", &cases);
    rig.script("suite/same", "cat")
        .script("suite/generate", "echo $2");
    for (letter, tried) in [("a", 1), ("f", 6)] {
        rig.script("wrong", &format!("tr {letter} x"));
        assert_eq!(rig.json("hunt suite wrong", 1)["tried"], tried);
    }
}

#[test]
fn the_faulty_boggle_is_found_out_on_a_tiny_input_that_the_reference_confirms() {
    let rig = Rig::new();
    let faulty = in_checkout("tests/submissions/boggle/faulty");
    let hunt = rig.json(&format!("hunt boggle {faulty} --seconds 60"), 1);
    let found = &hunt["found"];
    assert_eq!(found["stdin"].as_str().unwrap().lines().count(), 1);
    let command = found["command"]
        .as_str()
        .unwrap()
        .replace("./Boggle", &quoted(env!("CARGO_BIN_EXE_boggle")));
    assert_eq!(rig.shell(&command), found["expected"]);
    assert_ne!(found["expected"], found["actual"]);
}

#[test]
fn the_seed_changes_the_fresh_cases_and_is_recorded() {
    let rig = starter();
    let shown = |seed: &str| rig.text(&format!("show suite fresh/small-1 {seed}"), 0);
    assert_eq!(shown(""), shown("--seed 0"));
    assert_ne!(shown(""), shown("--seed 1"));
    assert_eq!(
        rig.json("grade suite suite/submissions/sum.c --seed 7", 0)["seed"],
        7
    );
}

#[test]
fn a_suite_with_no_generator_cannot_be_hunted() {
    let rig = Rig::doubling();
    rig.script("echo", "cat")
        .run("hunt suite echo")
        .code(2)
        .stderr(contains("has no generator"));
}

#[test]
fn a_finding_saved_among_plain_pairs_joins_them() {
    let rig = starter();
    std::fs::remove_file(rig.path("suite/large/cases.toml")).unwrap();
    rig.run("hunt suite wrong.c --save suite/large").code(1);
    let listing = rig.text("list suite", 0);
    assert!(listing.contains("large/hunt-") && listing.contains("large/past-32-bits"));
}
