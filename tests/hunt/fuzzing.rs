//! `hunt --fuzz`.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;

use crate::support::{Rig, echo_case, in_checkout};

const SHORT_BUFFER: &str = r#"#include <stdio.h>
#include <stdlib.h>
int main(void) {
    char word[16];
    if (scanf("%s", word) == 1) printf("%d\n", 2 * atoi(word));
}
"#;

#[test]
fn a_folder_of_pairs_is_enough_to_find_an_overflow_and_its_line() {
    let rig = Rig::doubling();
    rig.write("s.c", SHORT_BUFFER);
    let found = &rig.json("hunt suite s.c --fuzz --seconds 60 --save suite", 1)["found"];
    assert_eq!(
        (&found["place"]["file"], &found["place"]["line"]),
        (&"s.c".into(), &5.into())
    );
    assert_eq!(found["may_be_outside"], true);
    assert!((16..64).contains(&found["stdin"].as_str().unwrap().len()));
    // No answer is known, so what is saved must not become a case.
    rig.run("grade suite s.c").success();
    assert!(rig.shell("ls suite").contains(".found"));
}

#[test]
fn a_hang_on_cut_off_input_is_found_and_saved_as_a_case_that_it_fails() {
    let rig = Rig::echoing(
        "[limits]\ncpu_seconds = 0.2",
        &echo_case("a", "echo.same", "ab\n"),
    );
    let program = "#include <stdio.h>\nint main(void) {\n    for (int c; (c = getchar()) != '\\n';)\n        \
                   if (c != EOF) putchar(c);\n    puts(\"\");\n}\n";
    rig.write("s.c", program);
    rig.run("hunt suite s.c --fuzz --seconds 3 --save suite/g")
        .code(1)
        .stdout(contains("in main: was here when it was stopped"))
        .stdout(contains("may be outside the assignment"));
    rig.run("grade suite s.c --only hunt- --no-explain").code(1);
    rig.run("grade suite echo").success();
}

#[test]
fn a_crossword_validator_that_accepts_too_much_is_found_with_its_clause() {
    let rig = Rig::new();
    let correct = in_checkout("tests/submissions/crossword/correct/main.c");
    rig.write("s.c", rig.shell(&format!("cat {correct}")));
    rig.edit(
        "s.c",
        "strcmp(line, c->border) == 0",
        "length == c->cols + 2 && line[length - 1] == '+'",
    );
    let found = &rig.json("hunt crossword s.c --fuzz --seconds 60", 1)["found"];
    assert_eq!(found["clauses"][0], "border.bottom");
    assert_eq!(found["may_be_outside"], false);
    assert!(
        found["expected"]
            .as_str()
            .unwrap()
            .ends_with("Invalid input.\n")
    );
}

#[test]
fn a_crash_on_an_input_that_the_sheet_excuses_is_no_finding() {
    let rig = Rig::new();
    let correct = in_checkout("tests/submissions/boggle/correct/Boggle.c");
    rig.write("s.c", rig.shell(&format!("cat {correct}")));
    rig.edit(
        "s.c",
        "(long long) nRows * nCols != (long long) strlen(board)",
        "(unsigned) nRows * nCols != strlen(board)",
    );
    rig.write(
        "suite/suite.toml",
        "format = 1\nbuiltin = 'boggle'\n[[group]]\nname = 'g'",
    )
    .write(
        "suite/g/cases.toml",
        "[[case]]\nname = 'a'\nargs = ['65536', '65536', '']\nstdout = ''",
    );
    let report = rig.text("grade suite s.c --no-explain", 1);
    assert!(report.contains("crashed"), "{report}");
    rig.run("hunt suite s.c --fuzz --seconds 0.2").success();
}

#[test]
fn a_stack_overflow_is_a_finding_only_where_the_input_is_no_larger_than_its_case() {
    let rig = Rig::new();
    rig.write("suite/1.in", "7\n").write("suite/1.out", "7\n");
    let counting_down_to = |end: &str| {
        format!(
            "#include <stdio.h>\n#include <stdlib.h>\n\
             long count(long n) {{ volatile long one = 1; return {end} ? 0 : count(n - 1) + one; }}\n\
             int main(void) {{ char s[12] = \"\"; fgets(s, 12, stdin); printf(\"%ld\\n\", count(atol(s))); }}"
        )
    };
    rig.write("s.c", counting_down_to("n == 0"));
    let found = &rig.json("hunt suite s.c --fuzz --seconds 60", 1)["found"];
    assert_eq!(found["place"]["kind"], "stack_overflow");
    assert!(found["stdin"].as_str().unwrap().contains('-'), "{found}");

    rig.write("s.c", counting_down_to("n <= 0"));
    rig.run("hunt suite s.c --fuzz --seconds 1").success();
}

#[test]
fn a_suites_own_reference_shows_what_to_refuse_where_a_stated_case_is_refused_alike() {
    let refused = |clause: &str| {
        let valid = echo_case("digits", "echo.same", "12\n");
        format!(
            "{valid}[[case]]\nname = \"x\"\nclauses = [{clause:?}]\nstdin = \"x\"\nstdout = \"\"\nexit = 1\n"
        )
    };
    let rig = Rig::echoing("reference = \"strict\"", &refused("echo.other"));
    let refusing = |pattern| {
        format!("cat > in; if grep -aq '{pattern}' in; then echo no >&2; exit 1; fi; cat in")
    };
    rig.script("suite/strict", &refusing("[^0-9]"))
        .script("lax", &refusing("x"));
    let found = &rig.json("hunt suite lax --fuzz --seconds 60", 1)["found"];
    assert_eq!(found["clauses"][0], "echo.other");

    rig.write("suite/g/cases.toml", refused("echo.blank"));
    assert_eq!(
        rig.json("hunt suite lax --fuzz --seconds 0.5", 0)["found"],
        Value::Null
    );
}

#[test]
fn hidden_cases_are_never_mutated() {
    let rig = Rig::echoing(
        "",
        &(echo_case("a", "echo.same", "secret\n") + "hidden = true\n"),
    );
    rig.run("hunt suite echo --fuzz")
        .code(2)
        .stderr(contains("no input to mutate").and(contains("secret").not()));
}
