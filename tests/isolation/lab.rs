//! A folder in which a test writes a suite of pairs, and grades something against it.

use std::fs::{self, File, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::{PermissionsExt, lchown};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

/// The user that `machine.c` becomes, if the tests run as root.
const ORDINARY_USER: u32 = 54321;
/// How `machine.c` says that this machine cannot act the part.
const CANNOT: i32 = 77;

/// A kind of machine, as the traits that `machine.c` takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Machine(pub &'static str);

pub const THIS: Machine = Machine("");
pub const USER: Machine = Machine("user");
pub const USER_WITHOUT_NAMESPACES: Machine = Machine("user no-namespaces");
pub const ROOT_IN_CONTAINER: Machine = Machine("root container");
/// `Lab` acts the last trait, by preloading `old_landlock.c`.
pub const OLD_KERNEL: Machine = Machine("user no-namespaces old-landlock");

/// Runs a test in each tier, as root with all its powers, and on the oldest kernel that we support.
pub fn in_each_tier(test: impl Fn(&Lab)) {
    for machine in [
        USER,
        USER_WITHOUT_NAMESPACES,
        ROOT_IN_CONTAINER,
        Machine("root"),
        OLD_KERNEL,
    ] {
        on(machine, &test);
    }
}

/// Runs a test, unless this machine cannot act the part: an ordinary user may not be able to act root.
pub fn on(machine: Machine, test: impl FnOnce(&Lab)) {
    let lab = Lab::new(machine);
    let trial = lab.command("/bin/true").output().unwrap();
    if trial.status.code() == Some(CANNOT) {
        assert!(!machine.0.is_empty() && machine != USER, "{trial:?}");
        return eprintln!(
            "skipped {machine:?}: {}",
            String::from_utf8_lossy(&trial.stderr)
        );
    }
    eprintln!("on {machine:?}");
    test(&lab);
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Compiles one of `programs/`, once for each version of its source.
fn compiled(name: &str, flag: &str) -> PathBuf {
    let source =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/isolation/programs/{name}.c"));
    let mut hasher = DefaultHasher::new();
    fs::read(&source).unwrap().hash(&mut hasher);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let binary = folder.join(format!("{name}-{:x}", hasher.finish()));
    let lock = File::create(folder.join("isolation.lock")).unwrap();
    lock.lock().unwrap();
    if !binary.exists() {
        let mut cc = Command::new("cc");
        cc.args([flag, "-fPIC", "-o"]).arg(&binary).arg(source);
        assert!(cc.status().unwrap().success());
    }
    binary
}

pub struct Lab {
    pub machine: Machine,
    folder: TempDir,
}

impl Lab {
    fn new(machine: Machine) -> Lab {
        let folder = tempfile::tempdir().unwrap();
        fs::set_permissions(&folder, Permissions::from_mode(0o755)).unwrap();
        let lab = Lab { machine, folder };
        for name in ["tmp", "suite"] {
            fs::create_dir(lab.path(name)).unwrap();
        }
        lab.install(&compiled("probe", "-pthread"), "probe");
        lab
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The full path of a file here, for a program's input.
    pub fn name(&self, name: &str) -> String {
        self.path(name).display().to_string()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// Copies an executable here. Another process does it: a file that this one had open for
    /// writing while another test forked could not be executed.
    pub fn install(&self, executable: &Path, name: &str) {
        let mut install = Command::new("install");
        install.arg("-D").arg(executable).arg(self.path(name));
        assert!(install.status().unwrap().success());
    }

    pub fn script(&self, name: &str, body: &str) {
        self.write("script.txt", format!("#!/bin/sh\n{body}\n"));
        self.install(&self.path("script.txt"), name);
    }

    pub fn pair(&self, name: &str, input: impl AsRef<[u8]>, output: impl AsRef<[u8]>) {
        self.write(&format!("suite/{name}.in"), input);
        self.write(&format!("suite/{name}.out"), output);
    }

    /// Adds a case for `probe.c`, which passes if it prints `output` and a newline.
    pub fn case(&self, name: &str, command: &str, output: &str) {
        let filler = if command.contains(' ') { "" } else { " -" };
        self.pair(name, format!("{command}{filler}\n"), format!("{output}\n"));
    }

    /// A command on this lab's machine, whose user owns the lab.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(compiled("machine", "-O0"));
        for part in self.machine.0.split_whitespace() {
            match part {
                "old-landlock" => command.env("LD_PRELOAD", self.old_landlock()),
                _ => command.arg(part),
            };
        }
        if is_root() && self.machine.0.contains("user") {
            for entry in walkdir::WalkDir::new(&self.folder) {
                lchown(
                    entry.unwrap().path(),
                    Some(ORDINARY_USER),
                    Some(ORDINARY_USER),
                )
                .unwrap();
            }
        }
        command.arg("--").arg(program.as_ref());
        command
            .current_dir(&self.folder)
            .env("TMPDIR", self.path("tmp"))
            .stdin(Stdio::null());
        command
    }

    fn old_landlock(&self) -> PathBuf {
        if !self.path("old.so").exists() {
            self.install(&compiled("old_landlock", "-shared"), "old.so");
        }
        self.path("old.so")
    }

    pub fn gridmark(&self, args: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_gridmark"));
        command.args(args);
        command
    }

    pub fn grading(&self, submission: &str, flags: &[&str]) -> Command {
        let mut command = self.gridmark(&["grade", "suite", submission, "--format", "json"]);
        command.args(flags);
        command
    }

    pub fn grade(&self, submission: &str, flags: &[&str]) -> Report {
        Report::of(&mut self.grading(submission, flags))
    }

    pub fn tmp_is_empty(&self) -> bool {
        fs::read_dir(self.path("tmp")).unwrap().next().is_none()
    }
}

pub struct Report {
    pub json: Value,
    pub output: Output,
}

impl Report {
    pub fn of(command: &mut Command) -> Report {
        let output = command.output().unwrap();
        let json = serde_json::from_slice(&output.stdout);
        let json = json.unwrap_or_else(|_| panic!("no report: {output:?}"));
        Report { json, output }
    }

    pub fn cases(&self) -> &[Value] {
        self.json["cases"].as_array().unwrap()
    }

    pub fn case(&self, name: &str) -> &Value {
        let found = self.cases().iter().find(|case| case["name"] == name);
        found.unwrap_or_else(|| panic!("no case {name} in {:#}", self.json))
    }

    pub fn message(&self, name: &str) -> &str {
        self.case(name)["failure"]["message"]
            .as_str()
            .unwrap_or_default()
    }

    pub fn log(&self) -> &str {
        self.json["build"]["log"].as_str().unwrap()
    }

    pub fn has_layer(&self, layer: &str) -> bool {
        self.json["isolation"]
            .as_array()
            .unwrap()
            .contains(&layer.into())
    }

    #[track_caller]
    pub fn assert_all(&self, verdict: &str) {
        let others: Vec<_> = self
            .cases()
            .iter()
            .filter(|case| case["verdict"] != verdict)
            .collect();
        assert!(!self.cases().is_empty(), "{:#}", self.json);
        assert!(
            others.is_empty(),
            "not {verdict}: {:#}\n{}",
            serde_json::json!(others),
            self.log()
        );
    }
}

/// Waits for something that must come, but for less time than the probe's longest sleep.
#[track_caller]
pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(25), "never: {what}");
        thread::sleep(Duration::from_millis(10));
    }
}
