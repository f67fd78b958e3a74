//! Folders of inputs and answers, as courses already keep them.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::{Rig, verdicts};

fn names(rig: &Rig) -> Vec<String> {
    rig.script("echo", "cat");
    let report = rig.json("grade suite echo", 0);
    let cases = report["cases"].as_array().unwrap();
    assert_eq!(report["score"], cases.len() as f64);
    cases
        .iter()
        .map(|case| case["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn each_usual_form_is_a_case_worth_a_point() {
    let rig = Rig::new();
    let pairs = [
        ("10.in", "10.out"),
        ("2.in", "2.ans"),
        ("Up.IN", "up.OUT"),
        ("sub/0000_in.txt", "sub/0000_out.txt"),
    ];
    for (input, answer) in pairs {
        rig.write(&format!("suite/{input}"), input)
            .write(&format!("suite/{answer}"), input);
    }
    rig.write("suite/sub/0000_out_win.txt", "twin")
        .write("suite/._2.in", "litter");
    assert_eq!(names(&rig), ["Up", "2", "10", "sub/0000"]);
}

#[test]
fn a_kattis_package_uses_only_its_sample_and_secret_data() {
    let rig = Rig::new();
    for name in ["sample/1", "secret/big/1"] {
        rig.write(&format!("suite/data/{name}.in"), name)
            .write(&format!("suite/data/{name}.ans"), name);
    }
    rig.write("suite/data/invalid_input/1.in", "x")
        .write("suite/attachments/x.in", "x");
    assert_eq!(names(&rig), ["sample/1", "secret/big/1"]);
}

#[test]
fn crlf_and_a_bom_in_the_files_are_read_as_line_syntax() {
    let rig = Rig::new();
    rig.write("suite/x.in", "\u{feff}a\r\n")
        .write("suite/x.out", "\u{feff}2\r\n")
        .script("count", "wc -c");
    rig.run("grade suite count").success();
}

#[test]
fn an_input_with_no_answer_is_an_error_that_names_it() {
    let rig = Rig::doubling();
    rig.write("suite/3.in", "3\n").script("echo", "cat");
    rig.run("grade suite echo")
        .code(2)
        .stderr(contains("suite/3.in").and(contains("no expected output")));
}

#[test]
fn one_input_with_two_answers_says_which_folder_to_choose() {
    let rig = Rig::new();
    for (language, answer) in [("CZE", "ano\n"), ("ENG", "yes\n")] {
        rig.write(&format!("suite/{language}/0000_in.txt"), "1\n");
        rig.write(&format!("suite/{language}/0000_out.txt"), answer);
    }
    rig.script("yes", "echo yes");
    rig.run("grade suite yes")
        .code(2)
        .stderr(contains("suite/CZE or suite/ENG"));
    rig.run("grade suite/ENG yes").success();
}

#[test]
fn flags_change_the_limits_and_the_comparison() {
    let rig = Rig::doubling();
    rig.script("padded", "read n; echo \" $((2 * n)).001\"")
        .script("spin", "while :; do :; done");
    rig.run("grade suite padded --compare tokens").code(1);
    rig.run("grade suite padded --compare tolerance=0.01")
        .success();
    let report = rig.json("grade suite spin --time-limit 0.05 --only 1", 1);
    assert_eq!(verdicts(&report), ["time_limit"]);
    rig.run("grade suite spin --time-limit 0")
        .code(2)
        .stderr(contains("a limit is from"));
}
