//! What courses' shell scripts do works in every tier.

use crate::tiers::{PORTABLE, RigOn, in_each_tier, on};

/// Each line prints "ok" if it works. Its script's input is "ok" too.
const LINES: [(&str, &str); 11] = [
    ("dev-stdin", "cat /dev/stdin"),
    ("dev-fd", "cat /dev/fd/0"),
    ("piped-dev-stdin", "echo ok | cat /dev/stdin > /dev/stdout"),
    (
        "dev-null",
        "echo no > /dev/null && cat /dev/null && echo ok",
    ),
    ("here-document", "cat <<END\nok\nEND"),
    (
        "long-here-string",
        "tail -n 1 <<< \"$(seq 30000; echo ok)\"",
    ),
    (
        "process-substitution",
        "cmp <(echo a) <(echo a) && cat <(echo ok)",
    ),
    ("fifo", "mkfifo f && { echo ok > f & cat f; }"),
    ("timeout", "timeout 0.1 sleep 30; [ $? = 124 ] && echo ok"),
    ("background", "sleep 30 & kill $! && wait; echo ok"),
    (
        "files",
        "f=$(mktemp) && echo no > $f && sed -i s/no/ok/ $f && cp -p $f g && awk 1 g",
    ),
];

fn assert_lines_work(rig: &RigOn, flags: &[&str]) {
    let mut script = String::from("#!/bin/bash\ncase $1 in\n");
    let mut cases = String::new();
    for (name, line) in LINES {
        script += &format!("{name}) {line}\n;;\n");
        cases += &format!("[[case]]\nname = {name:?}\nargs = [{name:?}]\n");
        cases += "stdin = \"ok\\n\"\nstdout = \"ok\\n\"\n";
    }
    rig.write("lines.txt", script + "esac\n");
    rig.install(&rig.path("lines.txt"), "lines");
    rig.write("suite/suite.toml", "format = 1\n[[group]]\nname = \"g\"\n");
    rig.write("suite/g/cases.toml", cases);
    rig.grade("lines", flags).assert_all("pass");
}

#[test]
fn devices_here_documents_fifos_and_timeout_work() {
    in_each_tier(|rig| assert_lines_work(rig, &[]));
    on(PORTABLE, |rig| assert_lines_work(rig, &["--no-isolation"]));
}
