//! A small suite, programs to hand in, and ways to pack them.

use std::io::{Cursor, Write};

use serde_json::Value;
use zip::write::SimpleFileOptions;

pub use crate::support::Rig;

const SUITE: &str = r#"format = 1
name = "double"
title = "Doubler"
[build]
program = "double"
[[group]]
name = "basics"
points = 4
required = true
[[group]]
name = "edges"
points = 6
[[group]]
name = "contest"
points = 0
on_request = true
"#;
const SPEC: &str = "### `double.plain` (stated)\nPrint twice the number.\n\n\
                    ### `double.negative` (stated)\nA number may be `< 0`.\n\n\
                    ### `double.zero` (decided)\nZero is doubled too.\n";

/// The input of the hidden case.
pub const SECRET: i32 = -4321;

/// What a program prints for `n`, as a C expression, and the points that this earns.
pub const RIGHT: &str = "2 * n"; // 10
pub const UNSIGNED: &str = "n > 0 ? 2 * n : 1"; // 6
pub const WRONG: &str = "n < 0 ? 2 * n : n"; // 0, for failing the required group
pub const UNBUILDABLE: &str = "<script>alert(1)</script>";

pub fn program(answer: &str) -> Vec<u8> {
    let main = format!("int n; scanf(\"%d\", &n); printf(\"%d\\n\", {answer});");
    format!("#include <stdio.h>\nint main(void) {{ {main} }}\n").into_bytes()
}

pub fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in entries {
        if let Some((link, target)) = name.split_once(" -> ") {
            zip.add_symlink(link, target, options).unwrap();
        } else {
            zip.start_file(name, options).unwrap();
            zip.write_all(bytes).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

pub fn tar_gz(name: &str, bytes: &[u8]) -> Vec<u8> {
    let gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let (mut tar, mut header) = (tar::Builder::new(gzip), tar::Header::new_gnu());
    header.set_size(bytes.len() as u64);
    tar.append_data(&mut header, name, bytes).unwrap();
    tar.into_inner().unwrap().finish().unwrap()
}

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Rig {
    /// With `suite/`, which is worth 10 points, and has a required group and a contest.
    pub fn course() -> Self {
        let rig = Self::new();
        let case = |name: &str, clause: &str, n: i32| {
            format!(
                "[[case]]\nname = '{name}'\nclauses = ['double.{clause}']\nhidden = {}\n\
                 stdin = \"{n}\\n\"\nstdout = \"{}\\n\"\n",
                n == SECRET,
                2 * n
            )
        };
        let edges = [
            case("large", "plain", 1000),
            case("negative", "negative", -3),
            case("secret", "negative", SECRET),
            case("zero", "zero", 0),
        ];
        let contest = [case("up", "plain", 77), case("down", "negative", -77)];
        rig.write("suite/suite.toml", SUITE);
        rig.write("suite/spec.md", SPEC);
        rig.write("suite/basics/cases.toml", case("one", "plain", 1));
        rig.write("suite/edges/cases.toml", edges.concat());
        rig.write("suite/contest/cases.toml", contest.concat());
        rig
    }

    pub fn read_json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn ran(&self, args: &str) -> Ran {
        let output = self.command(args).output().unwrap();
        Ran {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Grades `export`, a folder or a zip, into `out`.
    #[track_caller]
    pub fn class(&self, options: &str, status: i32) -> Ran {
        let ran = self.ran(&format!("class suite export --out out {options}"));
        assert_eq!(ran.status, status, "{}{}", ran.stdout, ran.stderr);
        ran
    }

    /// The lines of `grades.csv`, after its header.
    pub fn grades(&self) -> Vec<String> {
        let grades = self.read("out/grades.csv");
        grades.lines().skip(1).map(str::to_owned).collect()
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} in:\n{text}");
}

/// In a gradebook here, `{old|new}` marks what must change.
pub fn sides(marked: &str) -> [String; 2] {
    let change = regex::Regex::new(r"\{([^|]*)\|([^}]*)\}").unwrap();
    ["$1", "$2"].map(|side| change.replace_all(marked, side).into_owned())
}

#[track_caller]
pub fn fills(rig: &Rig, marked: &str, options: &str, status: i32) -> String {
    let [before, after] = sides(marked);
    rig.write("book.csv", &before);
    let said = rig
        .class(&format!("--gradebook book.csv {options}"), status)
        .stdout;
    assert_eq!(rig.read("out/gradebook.csv"), after);
    assert_eq!(rig.read("book.csv"), before);
    said
}
