//! `audit --mutants`, on suites that are weak in known ways.

use predicates::str::contains;
use serde_json::Value;

use crate::support::{Rig, has_tool};

/// Prints the number, or 9 if it is larger.
const CAP_C: &str = r#"#include <stdio.h>
int main(void) {
    int n;
    scanf("%d", &n);
    printf("%d\n", n > 9 ? 9 : n); /* 1 < 2 */
}
"#;

/// One pair, which never reaches the cap, and a generator of the numbers from 0 to 12.
fn weak_suite() -> Rig {
    let rig = Rig::new();
    rig.write("suite/suite.toml", "format = 1\ngenerator = 'generate'\n");
    rig.write("suite/g/1.in", "3\n")
        .write("suite/g/1.out", "3\n");
    rig.script("suite/generate", "echo $(($1 % 13))")
        .write("cap.c", CAP_C);
    rig
}

fn results(audit: &Value) -> &[Value] {
    audit["mutants"]["results"].as_array().unwrap()
}

/// The mutant whose changed line holds `text`.
fn mutant<'a>(audit: &'a Value, text: &str) -> &'a Value {
    let has_text = |mutant: &&Value| mutant["after"].as_str().unwrap().contains(text);
    results(audit).iter().find(has_text).expect(text)
}

#[test]
fn holes_are_proven_and_the_fewest_saved_cases_close_them() {
    let rig = weak_suite();
    let line = "audit suite --mutants 50 --solution cap.c --inputs 20";
    let audit = rig.json(&format!("{line} --save suite/g"), 1);
    assert_eq!(mutant(&audit, "n <= 9")["result"], "killed");
    assert_eq!(mutant(&audit, "n >= 9")["result"], "possibly_equivalent");
    for change in ["n > 10", "? 10", "? 8"] {
        assert_eq!(mutant(&audit, change)["result"], "hole", "{change}");
    }
    let input = &mutant(&audit, "n > 10")["input"];
    assert_eq!(
        [&input["stdin"], &input["expected"], &input["actual"]],
        ["10\n", "9\n", "10\n"]
    );

    let saved = audit["mutants"]["saved"].as_array().unwrap();
    assert_eq!(saved.len(), 1);
    assert_eq!(
        rig.read(&format!("suite/g/{}.in", saved[0].as_str().unwrap())),
        "10\n"
    );
    let again = rig.text(line, 0);
    assert!(
        again.contains("possibly equivalent") && !again.contains("HOLE"),
        "{again}"
    );
}

#[test]
fn a_mutant_that_differs_only_through_undefined_behaviour_proves_nothing() {
    let rig = weak_suite();
    let source = r#"#include <stdio.h>
        int main(void) { int n; volatile int seen[sizeof(long) + sizeof n] = {}; scanf("%d", &n);
        printf("%d\n", n + seen[n < sizeof seen / sizeof n ? n : !n]); }"#;
    rig.write("cap.c", source.replace("n < sizeof", "n\n< sizeof"));
    rig.script("suite/generate", "echo $(($1 % 2 * 90000000))");
    let audit = rig.json("audit suite --mutants 50 --solution cap.c --inputs 6", 0);
    let mutant = mutant(&audit, ">= sizeof");
    assert_eq!(mutant["result"], "unproven");
    assert!(
        mutant["reason"].as_str().unwrap().contains("undefined"),
        "{mutant}"
    );
}

#[test]
fn an_input_that_a_fair_variant_answers_otherwise_proves_nothing() {
    let rig = weak_suite();
    rig.write(
        "suite/spec.md",
        "### `cap.large` (decided)\nAbove 9, it prints 9.\n",
    );
    rig.write(
        "suite/suite.toml",
        rig.read("suite/suite.toml") + "[unchecked]\n'cap.large' = 'Open.'",
    );
    rig.write("known/cap.c", CAP_C).write(
        "known/faults.toml",
        "solution = 'cap.c'
         variant = [{ name = 'no-cap', clause = 'cap.large', edits = [['? 9', '? n']] }]",
    );
    let audit = rig.json(
        "audit suite --mutants 50 --submissions known --inputs 20",
        0,
    );
    assert_eq!(mutant(&audit, "? 8")["result"], "possibly_equivalent");
}

#[test]
fn the_seed_fixes_the_sample_and_a_mutant_that_hangs_is_stopped_early() {
    if !has_tool("python3") {
        return;
    }
    let rig = Rig::doubling();
    rig.write(
        "twice.py",
        "n = int(input())\ntotal = n\nwhile n:\n    n -= 1\n    total += 1\nprint(total)\n",
    );
    let audit = |rest| {
        rig.json(
            &format!("audit suite --solution twice.py --time-limit 600 --inputs 1 {rest}"),
            0,
        )
    };
    let all = audit("--mutants 50");
    assert_eq!(mutant(&all, "n -= 0")["verdict"], "time_limit");
    assert_eq!(all["mutants"]["score"], 1.0);

    let sample = audit("--mutants 2 --seed 1");
    assert_eq!(results(&sample).len(), 2);
    assert_eq!(
        results(&sample),
        results(&audit("--mutants 2 --seed 1 --jobs 1"))
    );
    assert_ne!(results(&sample), results(&audit("--mutants 2 --seed 2")));
}

#[test]
fn a_mutant_that_does_not_build_is_not_counted() {
    let rig = Rig::doubling();
    let source = r#"#include <stdio.h>
        _Static_assert(sizeof(char) > 0, "");
        int main(void) { int n; scanf("%d", &n); printf("%d\n", n + n); }"#;
    rig.write("twice.c", source);
    let mutants = &rig.json("audit suite --mutants 50 --solution twice.c --inputs 1", 0)["mutants"];
    assert!(mutants["not_built"].as_u64().unwrap() >= 2, "{mutants}");
    assert_eq!([&mutants["built"], &mutants["killed"]], [4, 3]);
}

#[test]
fn there_must_be_a_correct_solution_with_source() {
    let rig = Rig::doubling();
    rig.run("audit suite --mutants 5")
        .code(2)
        .stderr(contains("--solution PATH"));
    rig.script("twice", "read n; echo $((2 * n))")
        .script("wrong", "echo 2");
    rig.run("audit suite --mutants 5 --solution twice")
        .code(2)
        .stderr(contains("nothing to mutate"));
    rig.run("audit suite --mutants 5 --solution wrong")
        .code(1)
        .stdout(contains("solution loses points"));
}
