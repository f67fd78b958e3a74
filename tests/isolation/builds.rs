//! A build is as confined and as limited as a run.

use crate::lab::{Lab, THIS, in_each_tier, on};

const PRINTS_42: &str = "#include <stdio.h>\nint main(void) { puts(\"42\"); }\n";

fn with_makefile(lab: &Lab, recipe: &str) {
    lab.pair("answer", "", "42\n");
    lab.write("work/main.c", PRINTS_42);
    lab.write("work/Makefile", format!("main: main.c\n\t{recipe}\n"));
}

#[test]
fn a_makefile_may_compile_archive_touch_and_run_its_own_tools() {
    in_each_tier(|lab| {
        let steps = [
            "cc -c main.c && ar rcs libmain.a main.o && cc libmain.a -o helper",
            "./helper > got && cp -p helper copy && touch got && chmod 700 copy",
            "ln -s copy link && ./link && mv copy main && rm link helper",
        ];
        with_makefile(lab, &steps.join("\n\t"));
        lab.grade("work", &[]).assert_all("pass");
    });
}

#[test]
fn a_build_cannot_include_the_answer() {
    let arrange = |lab: &Lab| {
        lab.pair("answer", "", "987654\n");
        // Through a macro, because a path in an `#include` is taken for a folder to provide.
        let source = format!(
            "#include <stdio.h>\n#define ANSWER <{}>\nint main(void) {{ printf(\"%d\\n\",\n#include ANSWER\n); }}\n",
            lab.name("suite/answer.out")
        );
        lab.write("cheat.c", source);
    };
    on(THIS, |lab| {
        arrange(lab);
        lab.grade("cheat.c", &["--no-isolation"]).assert_all("pass");
    });
    in_each_tier(|lab| {
        arrange(lab);
        let report = lab.grade("cheat.c", &[]);
        report.assert_all("not_built");
        // A run with a /tmp of its own cannot even see the machine's.
        let reason = match report.has_layer("namespaces") && lab.path("").starts_with("/tmp") {
            true => "No such file",
            false => "Permission denied",
        };
        assert!(report.log().contains(reason), "{}", report.log());
    });
}

#[test]
fn a_link_in_a_submission_does_not_bring_the_answer_in() {
    on(THIS, |lab| {
        lab.pair("answer", "", "987654\n");
        lab.write(
            "work/main.c",
            "#include <stdio.h>\nint main(void) { printf(\"%d\\n\",\n#include \"a.h\"\n); }\n",
        );
        std::os::unix::fs::symlink(lab.path("suite/answer.out"), lab.path("work/a.h")).unwrap();
        let report = lab.grade("work", &[]);
        assert_eq!(report.json["build"]["ok"], false);
        assert!(!report.json.to_string().contains("987654"));
    });
}

#[test]
fn a_build_cannot_pass_off_a_link_to_another_program_as_its_own() {
    on(THIS, |lab| {
        lab.script("solution", "echo 42");
        with_makefile(lab, "ln -s ../../../../solution main");
        lab.grade("work", &[]).assert_all("not_built");
    });
}

#[test]
fn a_courses_folder_is_provided_or_its_want_leaves_the_work_unjudged() {
    on(THIS, |lab| {
        lab.pair("answer", "", "42\n");
        lab.write("course/util.h", PRINTS_42);
        lab.write("main.c", "#include \"/c/cs223/util.h\"\n");
        lab.grade("main.c", &["--provide", "/c/cs223=course"])
            .assert_all("pass");
        let report = lab.grade("main.c", &[]);
        assert_eq!(report.output.status.code(), Some(2));
        assert!(report.json["score"].is_null());
    });
}

#[test]
fn a_build_that_never_ends_or_floods_is_not_built_with_the_reason() {
    for (recipe, reason) in [
        ("sleep 40", "did not end"),
        ("head -c 100000000 /dev/zero", "printed more than"),
    ] {
        on(THIS, |lab| {
            with_makefile(lab, recipe);
            lab.write("suite/suite.toml", SHORT_BUILD);
            let report = lab.grade("work", &[]);
            report.assert_all("not_built");
            assert!(report.json["zeroed"].as_str().unwrap().contains(reason));
            assert!(report.output.stdout.len() < 100_000);
        });
    }
}

const SHORT_BUILD: &str = "format = 1\nname = \"short\"\n[build]\ncpu_seconds = 0.5\n";

#[test]
fn a_build_does_not_escape_a_zero_by_blaming_the_machine() {
    on(THIS, |lab| {
        let excuses = "No space left on device; fork: Resource temporarily unavailable";
        with_makefile(lab, &format!("echo '{excuses}' >&2; false"));
        lab.grade("work", &[]).assert_all("not_built");
    });
}
