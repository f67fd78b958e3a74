//! The files that a class's results are written to.

use crate::support::*;

#[test]
fn a_zero_says_what_caused_it_and_the_class_still_succeeds() {
    let desk = Desk::new();
    desk.write("export/01.c", program(WRONG));
    desk.write("export/02.c", program(UNBUILDABLE));
    let said = desk.class("", 0).stdout;
    let expected = "student,id,late,score,max_score,status,basics,edges\n\
                    01,01,,0,10,required_failed,0,4\n\
                    02,02,,0,10,build_failed,0,0\n";
    assert_eq!(desk.read("out/grades.csv"), expected);
    for (student, cause) in [("01", "is required"), ("02", "the build failed")] {
        assert_has(&said, cause);
        assert_has(&desk.read("out/index.html"), cause);
        assert_has(&desk.read(&format!("out/students/{student}.html")), cause);
    }
}

#[test]
fn a_name_stays_text_in_a_spreadsheet_a_page_and_a_terminal() {
    let desk = Desk::new();
    for name in [
        "=1+1",
        "+1",
        "-1",
        "@a",
        "a;=b",
        "é,\"",
        "<img src=x>",
        "b\x1b[2J",
    ] {
        desk.write(&format!("export/{name}.pdf"), "");
    }
    assert_lacks(&desk.class("", 2).stdout, "\x1b");
    let grades = desk.read("out/grades.csv");
    assert!(grades.starts_with('\u{feff}'));
    let mut reader = csv::Reader::from_reader(grades.as_bytes());
    let names: Vec<_> = reader
        .records()
        .map(|row| row.unwrap()[0].to_owned())
        .collect();
    let expected = [
        "'+1",
        "'-1",
        "<img src=x>",
        "'=1+1",
        "'@a",
        "a;'=b",
        r"b\x1b[2J",
        "é,\"",
    ];
    assert_eq!(names, expected);
    for page in ["out/index.html", "out/students/img-src-x.html"] {
        assert_has(&desk.read(page), "&lt;img src=x&gt;");
        assert_lacks(&desk.read(page), "<img");
    }
}

#[test]
fn students_whose_names_fold_alike_each_get_their_own_files() {
    let desk = Desk::new();
    desk.write("export/Student 01.c", program(RIGHT));
    desk.write("export/student_01.c", program(UNSIGNED));
    desk.class("", 0);
    for student in desk.json("out/class.json")["students"].as_array().unwrap() {
        let file = student["file"].as_str().unwrap();
        let report = desk.json(&format!("out/students/{file}.json"));
        assert_eq!(report["student"]["name"], student["name"]);
        assert_eq!(report["score"], student["score"]);
    }
}

#[test]
fn the_index_counts_students_for_each_broken_rule_and_links_to_their_pages() {
    let desk = Desk::new();
    for (student, answer) in [("01", UNSIGNED), ("02", UNSIGNED), ("03", WRONG)] {
        desk.write(&format!("export/Student {student}.c"), program(answer));
    }
    desk.class("", 0);
    let summary = desk.json("out/class.json");
    let broken = summary["broken"].as_array().unwrap().iter();
    let broken: Vec<_> = broken
        .map(|b| format!("{} {}", b["clause"], b["students"]))
        .collect();
    assert_eq!(broken, [r#""double.negative" 2"#, r#""double.plain" 1"#]);

    let index = desk.read("out/index.html").replace("&#x2f;", "/");
    assert_has(&index, r#"href="students/student-01.html""#);
    let page = desk.read("out/students/student-01.html");
    assert_has(&page, "A number may be <code>&lt; 0</code>.");
    for elsewhere in ["Student 02", "href=", "src=", &SECRET.to_string()] {
        assert_lacks(&page, elsewhere);
    }
}

#[test]
fn the_contest_ranks_by_cases_passed_and_then_by_time() {
    let desk = Desk::new();
    let slow = "({ for (volatile int i = 0; n == 77 && i < 50000000; i++); 2 * n; })";
    for (student, answer) in [
        ("01", UNSIGNED),
        ("02", slow),
        ("03", RIGHT),
        ("04", UNBUILDABLE),
    ] {
        desk.write(&format!("export/{student}.c"), program(answer));
    }
    desk.class("--contest", 0);
    let ranking = desk.read("out/contest.csv");
    let untimed: Vec<_> = ranking
        .lines()
        .map(|line| line.rsplit_once(',').unwrap().0)
        .collect();
    let expected = [
        "rank,student,id,passed,cases",
        "1,03,03,2,2",
        "2,02,02,2,2",
        "3,01,01,1,2",
    ];
    assert_eq!(untimed, expected);
    desk.class("--contest", 0);
    assert_eq!(desk.read("out/contest.csv"), ranking, "times are kept");
}

#[test]
fn a_contest_needs_its_group() {
    let desk = Desk::new();
    desk.write("pairs/1.in", "1\n");
    desk.write("pairs/1.out", "2\n");
    desk.write("export/01.c", program(RIGHT));
    let ran = desk.run("class pairs export --out out --contest");
    assert_has(&ran.stderr, "needs a group named `contest`");
}

#[test]
fn results_never_replace_a_person_s_files() {
    let desk = Desk::new();
    desk.write("export/01.c", program(RIGHT));
    desk.write("out/grades.csv", "mine");
    assert_has(&desk.class("", 2).stderr, "gridmark did not write");
    assert_eq!(desk.read("out/grades.csv"), "mine");
    assert_has(
        &desk.run("class suite export --out export").stderr,
        "a folder of their own",
    );
}

#[test]
fn results_inside_the_export_are_not_a_student() {
    let desk = Desk::new();
    desk.write("export/01.c", program(RIGHT));
    let ran = desk.run("class suite export --out export/results");
    assert_has(&ran.stdout, "Grades for 1 of 1");
}
