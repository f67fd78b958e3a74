//! A class as an assistant meets it: 100 Boggle submissions with the audit's faults, of which a
//! tenth hang.
//!
//! Our time is the whole class's. The baseline would take over an hour, so it grades the 90 that
//! end and one of the ten that hang, which are all alike, and counts that one ten times.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde::Deserialize;

use crate::measure::{Target, in_checkout, time, time_row};

const SUBMISSIONS: &str = "tests/submissions/boggle";
const FAULTS: usize = 30;
const STUDENTS_PER_FAULT: usize = 3;
const HANGING: u32 = 10;
const BASELINE: [&str; 2] = ["--full-limits", "--no-explain"];

#[derive(Deserialize)]
struct Known {
    fault: Vec<Fault>,
}

#[derive(Deserialize)]
struct Fault {
    name: String,
    edits: Vec<(String, String)>,
}

impl Fault {
    /// Each student's lines have other numbers, as they would in programs written apart.
    fn hand_in(&self, export: &Path, number: usize) {
        let read = |file| fs::read_to_string(in_checkout(&format!("{SUBMISSIONS}/correct/{file}")));
        let folder = export.join(format!("{}-{number}", self.name));
        fs::create_dir_all(&folder).expect("a new folder");
        for file in ["Boggle.c", "Makefile"] {
            let edit = |text: String, (old, new): &(String, String)| text.replace(old, new);
            let text = self
                .edits
                .iter()
                .fold(read(file).expect("the solution"), edit);
            fs::write(folder.join(file), "\n".repeat(number) + &text).expect("a submission");
        }
    }
}

pub fn realistic(folder: &Path) {
    let known = fs::read_to_string(in_checkout(&format!("{SUBMISSIONS}/faults.toml")));
    let known: Known = toml::from_str(&known.expect("the faults")).expect("valid faults");
    let start = "    readArguments(argc, argv);";
    let spin = Fault {
        name: "hangs".to_owned(),
        edits: vec![(
            start.to_owned(),
            format!("    for (volatile int on = 1; on;);\n{start}"),
        )],
    };
    let [whole, ending, hanging] = ["whole", "ending", "hanging"].map(|name| folder.join(name));
    for place in 0..FAULTS {
        let fault = &known.fault[place * known.fault.len() / FAULTS];
        for number in 0..STUDENTS_PER_FAULT {
            fault.hand_in(&whole, number);
            fault.hand_in(&ending, number);
        }
    }
    (0..HANGING).for_each(|number| spin.hand_in(&whole, number as usize));
    spin.hand_in(&hanging, 0);

    let grade = |export: &Path, options: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gridmark"));
        command.args(["class", "boggle"]).arg(export).args(options);
        time(
            command
                .args(["--jobs", "2", "--out"])
                .arg(export.with_extension("out")),
            None,
        )
    };
    let ours = grade(&whole, &[]);
    let baseline = grade(&ending, &BASELINE) + grade(&hanging, &BASELINE) * HANGING;
    time_row(
        "100 faulty students, against full limits",
        [ours, baseline],
        Target {
            must: 5.0,
            goal: 10.0,
        },
    );
}
