//! One audit of a suite that has every kind of case and group.

use serde_json::json;

use crate::support::Rig;

const SUITE: &str = r#"format = 1
reference = "submissions/numbers.c"
build = { program = "numbers", add = "support" }
group = [
    { name = "lines", points = 1 },
    { name = "talks", points = 2 },
    { name = "units", points = 3, run = "sh check.sh > results.xml", junit = "results.xml" },
    { name = "style", points = 4, manual = true },
]
"#;

const MAIN_C: &str = r#"#include <stdio.h>
int twice(int), negated(int), squared(int);
int main(int argc, char **argv) {
    int n;
    scanf("%d", &n);
    printf("%d\n", argc == 1 ? twice(n) : *argv[1] == 'n' ? negated(n) : squared(n));
}
"#;

const NUMBERS_C: &str = "int twice(int n) { return n + n; }
int negated(int n) { return -n; }
int squared(int n) { return n * n; }
";

const CHECK_SH: &str = r#"[ "$(echo 3 | ./numbers s)" = 9 ] || failure='<failure message="not 9"/>'
echo "<testsuite><testcase name='one'>$failure</testcase></testsuite>"
"#;

const FAULTS: &str = r#"solution = "numbers.c"
fault = [
    { name = "keeps-the-sign", clause = "negated", edits = [["-n", "n"]] },
    { name = "adds-one", clause = "twice", edits = [["n + n", "n + 1"]] },
    { name = "doubles", clause = "squared", edits = [["n * n", "n * 2"]] },
]
"#;

#[test]
fn faults_and_mutants_are_caught_by_shell_lines_conversations_and_unit_tests() {
    let rig = Rig::new();
    let clause = |name| format!("### `{name}` (stated)\nThe number is {name}.\n\n");
    let case = |name, rest| format!("[[case]]\nname = 'one'\nclauses = ['{name}']\n{rest}");
    let line = "run = 'echo 3 | ./numbers n | cat'\nstdout = \"-3\\n\"";
    let talk = "talk = [{ send = '21' }, { expect = '42' }]";
    rig.write("suite/suite.toml", SUITE)
        .write(
            "suite/spec.md",
            ["negated", "twice", "squared"].map(clause).concat(),
        )
        .write("suite/lines/cases.toml", case("negated", line))
        .write("suite/talks/cases.toml", case("twice", talk))
        .write("suite/units/cases.toml", case("squared", ""))
        .write("suite/support/main.c", MAIN_C)
        .write("suite/support/check.sh", CHECK_SH)
        .write("suite/submissions/numbers.c", NUMBERS_C)
        .write("suite/submissions/faults.toml", FAULTS);

    let audit = rig.json("audit suite --mutants 9 --inputs 1", 0);
    let costs: Vec<_> = audit["faults"]
        .as_array()
        .unwrap()
        .iter()
        .map(|fault| &fault["cost"])
        .collect();
    assert_eq!(json!(costs), json!([1.0, 2.0, 3.0]));
    let results = audit["mutants"]["results"].as_array().unwrap().iter();
    let killers: Vec<_> = results
        .filter(|mutant| mutant["operator"] == "arithmetic")
        .map(|mutant| &mutant["case"])
        .collect();
    assert_eq!(killers, ["talks/one", "lines/one", "units/one"]);
}
