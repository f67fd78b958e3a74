//! The Boggle reference against the correct sample submission at -O2, on 178,187 English words.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::measure::{Target, best_of, compile_c, in_checkout, row, time, time_row};

const BOGGLE: &str = env!("CARGO_BIN_EXE_boggle");
const ORDINARY: &str = "4 4 perslatgsineters";
const TWO_BLANKS: &str = "4 4 persl__gsineters";

pub fn run(folder: &Path) {
    let words = folder.join("words");
    let english = random_word::all(random_word::Lang::En);
    fs::write(&words, english.join("\n") + "\n").expect("the dictionary");
    let source = in_checkout("tests/submissions/boggle/correct/Boggle.c");
    let (ours, sample) = (Path::new(BOGGLE), &compile_c(&source, folder));
    let timed = |program: &Path, args: &str, runs: usize| {
        best_of(runs, || {
            time(Command::new(program).args(args.split(' ')), Some(&words))
        })
    };

    for (args, sample_runs, must, goal) in [
        (ORDINARY, 15, 2.0, 10.0),
        (TWO_BLANKS, 2, 10.0, 100.0),
        ("-t 4 4 persl__gs__eters", 5, 4.0, 10.0),
    ] {
        time_row(
            &format!("boggle {args}"),
            timed(ours, args, 15),
            timed(sample, args, sample_runs),
            Target { must, goal },
        );
    }

    // The sample takes too long on these boards, so the baseline is its time on the ordinary one.
    for args in ["-t 4 4 ___s___g___ieter", "-t 4 4 ________________"] {
        time_row(
            &format!("boggle {args}, against no blanks"),
            timed(ours, args, 15),
            timed(sample, ORDINARY, 15),
            Target {
                must: 0.1,
                goal: 0.5,
            },
        );
    }

    for args in [ORDINARY, TWO_BLANKS] {
        row(
            &format!("boggle {args}, peak memory"),
            peak_mib(folder, ours, args),
            peak_mib(folder, sample, args),
            "MiB",
            Target {
                must: 1.0,
                goal: 4.0,
            },
        );
    }
}

/// The peak that the grader reports for one run, in a suite of one case.
fn peak_mib(folder: &Path, program: &Path, args: &str) -> f64 {
    let suite = folder.join("suite");
    fs::create_dir_all(suite.join("peak")).expect("a folder");
    let args: Vec<_> = args.split(' ').collect();
    let case = format!("{CASE}args = {args:?}");
    for (name, text) in [
        ("suite.toml", SUITE),
        ("spec.md", "### `runs` (stated)\nThe program runs."),
        ("peak/cases.toml", &case),
    ] {
        fs::write(suite.join(name), text).expect("the suite");
    }
    fs::copy(folder.join("words"), suite.join("peak/run.in")).expect("the input");

    let mut grade = Command::new(env!("CARGO_BIN_EXE_gridmark"));
    grade
        .arg("grade")
        .args([&suite, program])
        .args(["--format", "json"]);
    let output = grade.output().expect("it starts");
    assert!(output.status.success(), "{output:?}");
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).expect("a report");
    report["cases"][0]["peak_kib"].as_f64().expect("a peak") / 1024.0
}

const SUITE: &str = "
format = 1
name = 'peak'
limits = { cpu_seconds = 60, wall_seconds = 120, output_mib = 16 }
group = [{ name = 'peak', points = 1 }]
";

const CASE: &str = "
[[case]]
name = 'run'
clauses = ['runs']
any_stdout = true
exit = 0
";
