//! The grader's own cost: for each case, and for a class.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::measure::{Target, best_of_each, compile_c, time, time_row};

const GRIDMARK: &str = env!("CARGO_BIN_EXE_gridmark");
const DOUBLER: &str = r#"#include <stdio.h>
int main(void) { int n; if (scanf("%d", &n) == 1) printf("%d\n", 2 * n); return 0; }
"#;
const SHELL_LOOP: &str = r#"for input in suite/*.in; do
    timeout 2 ./doubler < "$input" | cmp -s - "${input%.in}.out" || exit 1
done"#;

fn write_suite(folder: &Path, cases: u32) {
    fs::create_dir(folder).expect("a new folder");
    for n in 0..cases {
        for (extension, number) in [("in", n), ("out", 2 * n)] {
            fs::write(
                folder.join(format!("{n}.{extension}")),
                format!("{number}\n"),
            )
            .expect("a case");
        }
    }
}

pub fn cases(folder: &Path) {
    write_suite(&folder.join("suite"), 500);
    fs::write(folder.join("doubler.c"), DOUBLER).expect("the source");
    compile_c(&folder.join("doubler.c"), folder);
    let run = |program: &str, args: &[&str]| {
        time(Command::new(program).args(args).current_dir(folder), None)
    };
    let ours = || run(GRIDMARK, &["grade", "suite", "doubler", "--jobs", "1"]);
    let shell_loop = || run("sh", &["-c", SHELL_LOOP]);
    time_row(
        "500 trivial cases, isolated, against a shell loop",
        best_of_each(9, [&ours, &shell_loop]),
        Target {
            must: 1.43,
            goal: 2.0,
        },
    );
}

pub fn class(folder: &Path) {
    write_suite(&folder.join("suite"), 20);
    let export = |students: u32| {
        let export = folder.join(format!("class-of-{students}"));
        fs::create_dir(&export).expect("a new folder");
        for student in 0..students {
            let source = format!("// {student}\n{DOUBLER}");
            fs::write(export.join(format!("student-{student}.c")), source).expect("a submission");
        }
        export
    };
    let run = |export: &Path, jobs: &str| {
        let out = tempfile::tempdir_in(folder).expect("a new folder");
        let mut command = Command::new(GRIDMARK);
        command
            .args(["class", "suite"])
            .arg(export)
            .args(["--jobs", jobs, "--out"])
            .arg(out.path());
        time(
            command
                .current_dir(folder)
                .stderr(std::process::Stdio::null()),
            None,
        )
    };
    let (hundred, thousand) = (export(100), export(1000));
    let ten_classes = || (0..10).map(|_| run(&hundred, "2")).sum();
    time_row(
        "a class of 100, two jobs against one",
        best_of_each(6, [&|| run(&hundred, "2"), &|| run(&hundred, "1")]),
        Target {
            must: 1.7,
            goal: 2.0,
        },
    );
    time_row(
        "a class of 1,000, against ten classes of 100",
        best_of_each(2, [&|| run(&thousand, "2"), &ten_classes]),
        Target {
            must: 0.8,
            goal: 1.0,
        },
    );
}
