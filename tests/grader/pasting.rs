//! A report stands alone: its commands work, one after another, with nothing else at hand.

use crate::support::{Rig, quoted};

fn reading(name: &str, contents: &str) -> String {
    format!(
        "[[case]]\nname = {name:?}\nargs = [\"in/w.txt\"]\nfiles = {{ \"in/w.txt\" = {contents:?} }}\nstdout = \"\"\n"
    )
}

/// What each failure's command prints, when they are pasted in turn.
fn pasted(rig: &Rig, submission: &str, folder: &str) -> Vec<String> {
    let suite = quoted(rig.path("suite").to_str().unwrap());
    let report = rig.json(&format!("grade {suite} {submission}"), 1);
    let commands = report["cases"]
        .as_array()
        .unwrap()
        .iter()
        .map(|case| case["failure"]["command"].as_str().unwrap());
    commands
        .map(|command| rig.shell(&format!("cd {folder} && {command}")))
        .collect()
}

#[test]
fn cases_that_share_a_files_name_can_be_pasted_in_turn() {
    let texts = ["one", "two", &"long ".repeat(300), &"longer ".repeat(300)];
    let rig = Rig::with_cases(
        "",
        &(0..4)
            .map(|n| reading(&format!("c{n}"), texts[n]))
            .collect::<String>(),
    );
    rig.script("show", "cat \"$1\"");
    for (printed, text) in pasted(&rig, "show", ".").iter().zip(texts) {
        assert!(printed.ends_with(text), "{printed}");
    }
}

#[test]
fn a_pasted_command_does_not_write_over_a_file_that_was_handed_in() {
    let rig = Rig::with_cases("[build]\nrun = \"sh show.sh\"", &reading("x", "theirs"));
    rig.write("work/show.sh", "cat \"$1\"")
        .write("work/in/w.txt", "mine");
    assert_eq!(pasted(&rig, "work", "work"), ["theirs"]);
    assert_eq!(rig.read("work/in/w.txt"), "mine");
}

#[test]
fn a_shell_line_is_pasted_with_its_before_line_and_the_programs_name() {
    let case = "[[case]]\nname = \"x\"\nbefore = \"echo a > f\"\nrun = \"./copy < f | tr a b\"\nstdout = \"\"\n";
    let rig = Rig::with_cases("[build]\nprogram = \"copy\"", case);
    rig.script("mine", "cat");
    assert_eq!(pasted(&rig, "mine", "."), ["b\n"]);
}

#[test]
fn a_students_page_shows_small_files_and_never_names_the_suites_folder() {
    let rig = Rig::with_cases(
        "",
        &(reading("small", "zebra") + &reading("large", &"long\n".repeat(300))),
    );
    rig.script("loud", "echo $1");
    let top = rig.path("");
    let [suite, program] = ["suite", "loud"].map(|name| quoted(rig.path(name).to_str().unwrap()));
    for format in ["html", "gradescope"] {
        let page = rig.text(&format!("grade {suite} {program} --format {format}"), 1);
        let name = top.file_name().unwrap().to_str().unwrap();
        assert!(
            page.contains("zebra") && !page.contains(name) && !page.contains("gridmark show"),
            "{page}"
        );
    }
}
