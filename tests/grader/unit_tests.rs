//! Unit tests as cases, with real frameworks.

use std::path::Path;

use serde_json::Value;

use crate::support::{Rig, has_tool, is_available, verdicts};

/// A suite whose one group runs `line` and lists `tests`.
fn running(line: &str, junit: &str, tests: &[&str]) -> Rig {
    let rig = Rig::new();
    let group = format!(
        "[[group]]\nname = \"unit\"\nrun = {line:?}\njunit = {junit:?}\nlimits = {{ cpu_seconds = 60, memory_mib = 1024 }}"
    );
    rig.write(
        "suite/suite.toml",
        format!("format = 1\n[build]\nadd = \"support\"\n{group}\n"),
    );
    let entry = |name: &&str| format!("[[case]]\nname = {name:?}\n");
    rig.write(
        "suite/unit/cases.toml",
        tests.iter().map(entry).collect::<String>(),
    );
    rig
}

fn message(report: &Value, index: usize) -> &str {
    report["cases"][index]["failure"]["message"]
        .as_str()
        .unwrap()
}

#[test]
fn pytest_tests_are_cases() {
    if !has_tool("pytest") {
        return;
    }
    let rig = running(
        "pytest -q --junit-xml=results.xml",
        "results.xml",
        &["test_add.test_small", "test_add.test_negative"],
    );
    rig.write(
        "suite/support/test_add.py",
        "from adder import add\ndef test_small():\n    assert add(1, 2) == 3\ndef test_negative():\n    assert add(1, -2) == -1\n",
    );
    rig.write("work/adder.py", "def add(a, b):\n    return abs(a + b)\n");
    let report = rig.json("grade suite work", 1);
    assert_eq!(verdicts(&report), ["pass", "wrong_output"]);
    assert!(message(&report, 1).contains("assert 1 == -1"), "{report:#}");

    rig.write("work/adder.py", "def add(a, b)\n");
    let text = rig.text("grade suite work", 1);
    assert!(
        text.contains("SyntaxError") && text.matches("FAIL").count() == 1,
        "{text}"
    );
}

#[test]
fn junit_tests_are_cases() {
    let jars = "/usr/share/java";
    if !has_tool("javac")
        || !is_available(
            "JUnit 5",
            Path::new(jars).join("junit-platform-console.jar").exists(),
        )
    {
        return;
    }
    let names = "junit-jupiter-api junit-jupiter-engine junit-platform-console junit-platform-commons \
                 junit-platform-engine junit-platform-launcher junit-platform-reporting apiguardian-api opentest4j \
                 opentest4j-reporting-events opentest4j-reporting-schema picocli";
    let path: String = names
        .split(' ')
        .map(|name| format!(":{jars}/{name}.jar"))
        .collect();
    let line = format!(
        "export CLASSPATH=.{path}; javac *.java && java org.junit.platform.console.ConsoleLauncher -c AdderTest --reports-dir reports"
    );
    let rig = running(
        &line,
        "reports",
        &["AdderTest.small()", "AdderTest.negative()"],
    );
    rig.write(
        "suite/support/AdderTest.java",
        "import static org.junit.jupiter.api.Assertions.assertEquals;\nimport org.junit.jupiter.api.Test;\n\
         class AdderTest {\n@Test void small() { assertEquals(3, Adder.add(1, 2)); }\n\
         @Test void negative() { assertEquals(-1, Adder.add(1, -2)); }\n}\n",
    );
    rig.write(
        "work/Adder.java",
        "class Adder { static int add(int a, int b) { return Math.abs(a + b); } }\n",
    );
    let report = rig.json("grade suite work", 1);
    assert_eq!(verdicts(&report), ["pass", "wrong_output"], "{report:#}");
    assert_eq!(message(&report, 1), "expected: <-1> but was: <1>");
}

#[test]
fn googletest_tests_are_cases() {
    if !is_available("GoogleTest", Path::new("/usr/include/gtest").exists()) {
        return;
    }
    let line = "c++ *.cpp -lgtest_main -lgtest -pthread -o tests && ./tests --gtest_output=xml:results.xml";
    let rig = running(line, "results.xml", &["Add.Small", "Add.Negative"]);
    rig.write(
        "suite/support/add_test.cpp",
        "#include <gtest/gtest.h>\nint add(int, int);\nTEST(Add, Small) { EXPECT_EQ(add(1, 2), 3); }\n\
         TEST(Add, Negative) { EXPECT_EQ(add(1, -2), -1) << \"keeps the sign\"; }\n",
    );
    rig.write(
        "work/add.cpp",
        "int add(int a, int b) { return a + b < 0 ? -a - b : a + b; }\n",
    );
    let report = rig.json("grade suite work", 1);
    assert_eq!(verdicts(&report), ["pass", "wrong_output"]);
    assert!(
        report["cases"][1]["failure"]
            .to_string()
            .contains("keeps the sign"),
        "{report:#}"
    );
}

#[test]
fn a_test_that_is_missing_has_failed_and_results_that_were_handed_in_are_not_read() {
    let passes = "<testsuite><testcase name='a'/><testcase name='b'/></testsuite>";
    let rig = running("sh go.sh", "results.xml", &["a", "b"]);
    rig.write("suite/support/go.sh", ". ./mine.sh")
        .write("work/results.xml", passes);
    rig.write(
        "work/mine.sh",
        "echo \"<testsuite><testcase name='b'/></testsuite>\" > results.xml",
    );
    assert_eq!(
        verdicts(&rig.json("grade suite work", 1)),
        ["wrong_output", "pass"]
    );
    rig.write("work/mine.sh", "exit 0");
    assert_eq!(
        message(&rig.json("grade suite work", 1), 1),
        "the tests wrote no results.xml"
    );
}

#[test]
fn a_framework_that_the_machine_lacks_leaves_the_submission_unjudged() {
    let rig = running("no-such-framework", "results.xml", &["a"]);
    rig.write("suite/support/note", "")
        .write("work/adder.py", "");
    assert!(
        rig.unjudged("grade suite work")
            .contains("no-such-framework")
    );
}
