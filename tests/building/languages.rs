//! Each recognised language, under isolation. Where its tools are absent, it must be unjudged.

use crate::support::{Rig, has_tool, verdicts};

fn grades(tool: &str, files: &[(&str, &str)]) {
    let rig = Rig::doubling();
    for (name, source) in files {
        rig.write(&format!("hw/{name}"), source);
    }
    if !has_tool(tool) {
        return assert!(rig.unjudged("grade suite hw").contains(tool));
    }
    assert_eq!(verdicts(&rig.json("grade suite hw", 0)), ["pass", "pass"]);
    rig.write(&format!("hw/{}", files[0].0), format!("{}\n)(", files[0].1));
    assert_eq!(verdicts(&rig.json("grade suite hw", 1)), ["not_built"; 2]);
}

#[test]
fn cpp_is_recognised() {
    let source = "#include <cstdio>\nint main() { auto n = new int; scanf(\"%d\", n); printf(\"%d\\n\", 2 * *n); }";
    grades("c++", &[("a.C", source)]);
}

#[test]
fn rust_is_recognised() {
    let main = r#"mod twice; fn main() {
        let line = std::io::read_to_string(std::io::stdin()).unwrap();
        println!("{}", twice::twice(line.trim().parse().unwrap())); }"#;
    grades(
        "rustc",
        &[
            ("src/main.rs", main),
            ("src/twice.rs", "pub fn twice(n: i32) -> i32 { 2 * n }"),
        ],
    );
}

#[test]
fn python_starts_from_the_file_that_nothing_imports() {
    let main = "from helper import twice\nprint(twice(int(input())))";
    grades(
        "python3",
        &[
            ("solve.py", main),
            ("test_solve.py", "import solve"),
            ("Makefile", "run:\n\tpython3 solve.py\n"),
            ("venv/lib/pip/__main__.py", ""),
            ("helper.py", "def twice(n):\n    return 2 * n\n"),
        ],
    );
}

#[test]
fn java_needs_neither_a_matching_file_name_nor_a_matching_folder() {
    let main = "package hw1;\n// public class Wrong\nclass Maths { static int twice(int n) { return 2 * n; } }\n\
                public class Main { static class Inner {} public static void main(String[] args) {\n\
                System.out.println(Maths.twice(new java.util.Scanner(System.in).nextInt())); } }";
    grades("javac", &[("solution.java", main)]);
}

#[test]
fn a_python_package_that_the_machine_lacks_is_unjudged() {
    let rig = Rig::doubling();
    rig.write("a.py", "import sys, os\nfrom not_installed.part import f\n");
    let cause = if has_tool("python3") {
        "imports not_installed,"
    } else {
        "python3"
    };
    assert!(rig.unjudged("grade suite a.py").contains(cause));
}
