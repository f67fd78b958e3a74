//! A mistake in a suite is reported with its file, its line and the likely fix.

use predicates::str::contains;

use crate::support::{Rig, echo_case};

#[test]
fn each_mistake_has_its_place_and_its_fix() {
    let (manifest, cases, spec) = ("suite/suite.toml", "suite/g/cases.toml", "suite/spec.md");
    let mistakes = [
        (manifest, "format = 1", "", "suite.toml:1", "format = 1"),
        (
            manifest,
            "format = 1",
            "format = 2\nnew = 1",
            "suite.toml:1",
            "Upgrade",
        ),
        (
            manifest,
            "points",
            "pionts",
            "suite.toml:5",
            "Did you mean `points`?",
        ),
        (manifest, "10", "-1", "suite.toml:3", "from 0"),
        (manifest, "10", "nan", "suite.toml:3", "from 0"),
        (manifest, "\"g\"", "\"h\"", "suite.toml:3", "has no folder"),
        (
            manifest,
            "10",
            "10\nmemcheck = true",
            "suite.toml:3",
            "points = 0",
        ),
        (
            manifest,
            "\n\n",
            "\ncompare = \"token\"\n",
            "suite.toml:2",
            "\"tokens\"",
        ),
        (
            manifest,
            "\n\n",
            "\nlimits = { cpu_seconds = 1e99 }\n",
            "suite.toml:2",
            "a limit is from",
        ),
        (
            manifest,
            "\n\n",
            "\nspec = [\"none.md\"]\n",
            "suite.toml:2",
            "no file none.md",
        ),
        (
            cases,
            "stdout",
            "stdot",
            "cases.toml:5",
            "Did you mean `stdout`?",
        ),
        (
            cases,
            "stdout = \"a\"",
            "",
            "cases.toml:1",
            "gridmark record",
        ),
        (
            cases,
            "stdout = \"a\"",
            "stdout = { file = \"b\" }",
            "cases.toml:1",
            "g/b",
        ),
        (
            cases,
            "stdout = \"a\"",
            "stdout = 3",
            "cases.toml:5",
            "expected a string",
        ),
        (cases, "\"x\"", "\"../x\"", "cases.toml:1", "needs a name"),
        (
            cases,
            "stdin",
            "files = { \"../f\" = \"\" }\nstdin",
            "cases.toml:1",
            "outside",
        ),
        (
            cases,
            "stdin",
            "needs = [\"x\"]\nstdin",
            "cases.toml:1",
            "group/case",
        ),
        (
            cases,
            "stdin",
            "seed = 1\nstdin",
            "cases.toml:1",
            "generate",
        ),
        (
            cases,
            "echo.same",
            "echo.sane",
            "cases.toml:1",
            "Did you mean `echo.same`?",
        ),
        (
            cases,
            "echo.same",
            "echo.blank",
            "suite.toml:3",
            "no scored case",
        ),
        (cases, "\"x\"", "\"x", "cases.toml:2", "string"),
        (spec, "(decided)", "", "spec.md:7", "(stated)"),
        (spec, "echo.other", "echo.same", "spec.md:4", "Rename"),
    ];
    for (file, old, new, place, fix) in mistakes {
        let rig = Rig::echoing("", &echo_case("x", "echo.same", "a"));
        rig.edit(file, old, new);
        rig.run("list suite")
            .code(2)
            .stderr(contains(format!("{place}: ")))
            .stderr(contains(fix));
    }
}

#[test]
fn a_suite_saved_on_windows_loads_the_same() {
    let rig = Rig::new();
    rig.run("new suite").success();
    let shown = || {
        [
            "list suite",
            "show suite past-32-bits",
            "show suite sum.total",
        ]
        .map(|line| rig.text(line, 0))
    };
    let before = shown();
    for file in rig.shell("find suite -type f").lines() {
        rig.write(
            file,
            format!("\u{feff}{}", rig.read(file).replace('\n', "\r\n")),
        );
    }
    assert_eq!(shown(), before);
    rig.run("audit suite").success();
}

#[test]
fn a_raw_case_keeps_its_crlf() {
    let rig = Rig::echoing(
        "",
        "[[case]]\nname = \"x\"\nclauses = [\"echo.same\"]\nraw = true\nstdout = \"3\\n\"",
    );
    rig.write("suite/g/x.in", "a\r\n").script("count", "wc -c");
    rig.run("grade suite count").success();
}

#[test]
fn an_unknown_suite_is_refused_with_the_nearest_name() {
    Rig::new()
        .run("grade bogle x.c")
        .code(2)
        .stderr(contains("Did you mean `boggle`?"));
}

#[test]
fn a_group_is_never_taken_for_a_folder_of_pairs() {
    let rig = Rig::echoing("", &echo_case("x", "echo.same", "a"));
    rig.write("suite/g/y.in", "").write("suite/g/y.out", "");
    rig.run("list suite/g")
        .code(2)
        .stderr(contains("these cases are in no group"));
}

#[test]
fn an_input_that_no_case_uses_is_an_error() {
    let rig = Rig::echoing("", &echo_case("x", "echo.same", "a"));
    rig.write("suite/g/y.in", "");
    rig.run("list suite")
        .code(2)
        .stderr(contains("g/y.in: no case uses this file"));
}
