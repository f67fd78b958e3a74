//! Every golden, scored or not, against the reference binaries.

use crate::support::{Rig, in_checkout, is_portable, quoted};

/// Leaves out valgrind, whose verdicts on a reference the audit does not ask for either.
fn passes_every_case(suite: &str, reference: &str, on_request: &[&str]) {
    let rig = Rig::new();
    let listing = rig.text(&format!("list {suite}"), 0);
    let groups = listing
        .lines()
        .filter(|line| line.contains(" point") && line.ends_with(')'));
    let groups = groups.filter(|line| !line.contains("--only") && !line.starts_with("memory "));
    let names = groups
        .map(|line| line.split(' ').next().unwrap())
        .chain(on_request.iter().copied());
    let only: String = names.map(|name| format!(" --only {name}")).collect();

    let report = rig.json(
        &format!("grade {suite} {} --strict{only}", quoted(reference)),
        0,
    );
    let cases = report["cases"].as_array().unwrap();
    let failed: Vec<_> = cases
        .iter()
        .filter(|case| case["verdict"] != "pass")
        .collect();
    assert!(failed.is_empty(), "{failed:#?}");
    assert!(cases.len() > 20);
}

/// The back end that cannot see a program wait for input must say so, and give no score.
fn passes_every_dialogue(suite: &str, reference: &str) {
    if is_portable() {
        let why = Rig::new().unjudged(&format!("grade {suite} {}", quoted(reference)));
        assert!(why.contains("waits for input"), "{why}");
    } else {
        passes_every_case(suite, reference, &["reference"]);
    }
}

#[test]
fn the_boggle_reference_passes_every_golden() {
    passes_every_case("boggle", env!("CARGO_BIN_EXE_boggle"), &[]);
}

#[test]
fn the_crossword_reference_passes_every_golden() {
    passes_every_case("crossword", env!("CARGO_BIN_EXE_crossword"), &[]);
}

#[test]
fn the_board_builder_passes_every_golden() {
    passes_every_dialogue("board-builder", env!("CARGO_BIN_EXE_board-builder"));
}

#[test]
fn the_game_passes_every_golden() {
    passes_every_dialogue("scrabble-junior", env!("CARGO_BIN_EXE_scrabble-junior"));
}

#[test]
fn the_correct_boggle_scores_40_in_a_short_report() {
    let submission = in_checkout("tests/submissions/boggle/correct");
    let report = Rig::new().text(&format!("grade boggle {submission}"), 0);
    assert!(report.contains("Score: 40 / 40"), "{report}");
    assert!(report.lines().count() <= 6, "{report}");
}

#[test]
fn a_built_in_suite_and_its_folder_are_the_same_suite() {
    let rig = Rig::new();
    for suite in ["boggle", "crossword", "board-builder", "scrabble-junior"] {
        let folder = in_checkout(&format!("golden/{suite}"));
        let built_in = rig.text(&format!("list {suite}"), 0);
        assert_eq!(rig.text(&format!("list {folder}"), 0), built_in);
        rig.run(&format!("new copy-of-{suite} --from {suite}"))
            .success();
        assert_eq!(rig.text(&format!("list copy-of-{suite}"), 0), built_in);
    }
}
