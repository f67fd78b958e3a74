//! Real toolchains work inside, wherever they are installed.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::lab::{Report, THIS, USER_WITHOUT_NAMESPACES, in_each_tier, on};

/// Grades a program that prints 42, unless this machine lacks the tool.
fn assert_works(tool: &str, file: &str, source: &str) {
    if !Command::new(tool)
        .arg("--version")
        .output()
        .is_ok_and(|output| output.status.success())
    {
        return eprintln!("skipped: there is no {tool}");
    }
    on(THIS, |lab| {
        lab.pair("answer", "", "42\n");
        lab.write(file, source);
        lab.grade(file, &[]).assert_all("pass");
    });
}

#[test]
fn rust_works_through_rustups_proxy() {
    assert_works("rustc", "main.rs", r#"fn main() { println!("42") }"#);
}

#[test]
fn python_works() {
    assert_works(
        "python3",
        "main.py",
        "import decimal\nprint(decimal.Decimal(42))\n",
    );
}

#[test]
fn a_jvm_fits_in_the_memory_limit() {
    let source =
        "public class Main { public static void main(String[] a) { System.out.println(42); } }";
    assert_works("javac", "Main.java", source);
}

#[test]
fn address_sanitizer_fits_in_the_memory_limit() {
    for machine in [THIS, USER_WITHOUT_NAMESPACES] {
        on(machine, |lab| {
            lab.write(
                "main.c",
                "#include <stdio.h>\nint main(void) { puts(\"42\"); }\n",
            );
            let mut cc = lab.command("/bin/sh");
            if !cc
                .args(["-c", "cc -fsanitize=address main.c -o main"])
                .status()
                .unwrap()
                .success()
            {
                return eprintln!("skipped: there is no AddressSanitizer");
            }
            lab.pair("answer", "", "42\n");
            lab.grade("main", &[]).assert_all("pass");
        });
    }
}

#[test]
fn a_toolchain_behind_a_shim_in_a_closed_home_folder_is_opened_and_nothing_else_there() {
    in_each_tier(|lab| {
        let version = "home/.pyenv/versions/3";
        let real = format!("{version}/bin/python3");
        lab.script("home/.pyenv/shims/python3", "exit 1");
        lab.script(
            "home/.pyenv/bin/pyenv",
            &format!("echo '{}'", lab.name(&real)),
        );
        lab.script(&real, r#"[ "$1" = -m ] || exec "${0%/*}/../lib/probe""#);
        lab.install(&lab.path("probe"), &format!("{version}/lib/probe"));
        lab.write("home/diary", "");
        lab.write("main.py", "");
        fs::set_permissions(lab.path("home"), Permissions::from_mode(0o700)).unwrap();

        lab.case("toolchain", &format!("read {}", lab.name(&real)), "allowed");
        lab.case(
            "change-toolchain",
            &format!("write {}", lab.name(&real)),
            "refused",
        );
        for attempt in ["read", "write", "truncate", "chmod", "utime"] {
            lab.case(
                attempt,
                &format!("{attempt} {}", lab.name("home/diary")),
                "refused",
            );
        }
        let mut grading = lab.grading("main.py", &[]);
        grading
            .env("PATH", lab.path("home/.pyenv/shims"))
            .env("HOME", lab.path("home"));
        Report::of(&mut grading).assert_all("pass");
    });
}
