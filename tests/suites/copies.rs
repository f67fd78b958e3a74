//! A copy of a suite stands alone: it has every file, and the flags that it was made with.

use crate::support::Rig;

#[test]
fn files_that_are_hidden_or_outside_are_copied_and_their_paths_rewritten() {
    let manifest = "format = 1\n# Why ../check.sh is used.\ncompare = { checker = \"../check.sh\" } # So.\n\
                    [build]\nadd = \"../support\"\n[[group]]\nname = \"g\"\n";
    let cases = "[[case]]\nname = \"a\"\nrun = \"cat .note far .given check.sh\"\nstdout = \"1234\"\n\
                 files = { \".note\" = { file = \".note\" }, far = { file = \"../../far\" }, \
                 \"check.sh\" = { file = \"../check.sh\" } }\n";
    let rig = Rig::with(&[
        ("suite.toml", manifest),
        ("g/cases.toml", cases),
        ("g/.note", "1"),
        ("check.sh", "4"),
    ]);
    rig.write("far", "2").write("support/.given", "3");
    rig.script("check.sh", "cmp -s - $2 && exit 42; exit 43");
    rig.run("new deep/copy --from suite").success();
    rig.shell("rm -r suite far support check.sh");
    assert_eq!(rig.score("deep/copy", "true"), "1/1");
    let copied = rig.read("deep/copy/suite.toml");
    assert!(
        copied.contains("# Why ../check.sh is used.") && copied.contains("} # So."),
        "{copied}"
    );
}

#[test]
fn flags_become_the_copys_settings() {
    let rig = Rig::with(&[("t 1", "./calc < support.txt"), ("t 1.B", "A  b\n")]);
    rig.write("given/support.txt", "A b\n");
    let flags = "--scripts 't*=t*.B' --program calc --add given --compare tokens --stack-limit 64";
    rig.run(&format!("new copy --from suite {flags}")).success();
    rig.shell("rm -r suite given");
    assert_eq!(rig.score("copy", "cat"), "1/1");
    assert!(rig.read("copy/suite.toml").contains("stack_mib = 64"));
    assert!(rig.read("copy/cases/cases.toml").contains("name = \"t-1\""));
}

#[test]
fn pairs_and_run_files_become_listed_cases() {
    let rig = Rig::with(&[
        ("1.run", "./p tests/1.in"),
        ("1.in", "a\r\n"),
        ("1.out", "a\r\n"),
        ("1.err", ""),
        ("1.rc", "0\n"),
    ]);
    rig.run("new copy --from suite").success();
    assert_eq!(
        [rig.score("copy", "cat $1"), rig.score("copy", "echo a")],
        ["1/1", "0/1"]
    );

    let rig = Rig::with(&[("in/1.txt", "a"), ("out/1.txt", "a"), ("in/2.txt", "b")]);
    rig.run("new copy --from suite").success();
    rig.script("echo", "cat").run("record copy echo").success();
    assert_eq!(rig.read("copy/cases/2.out"), "b");
    assert_eq!(rig.score("copy", "cat"), "2/2");
}

#[test]
fn a_case_can_be_saved_again_over_its_own_folder_but_over_nothing_else() {
    let rig = Rig::doubling();
    rig.run("show suite 1 --save one").success();
    rig.write("one/1.in", "changed")
        .run("show suite 1 --save one")
        .success();
    assert_eq!(rig.read("one/1.in"), "1\n");
    rig.write("1.in", "mine")
        .run("show suite 1 --save .")
        .code(2);
    assert_eq!(rig.read("1.in"), "mine");
}
