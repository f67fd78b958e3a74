//! Finds compilers and interpreters, and what they need in order to run isolated.

use std::collections::HashMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{LazyLock, Mutex, PoisonError};

use rustix::fs::{Access, access};

/// The end of every program's `PATH`.
pub const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

pub const SYSTEM_PREFIXES: [&str; 3] = ["/", "/usr", "/usr/local"];

/// The parts of an installation prefix that belong to its tools. The prefix itself stays shut, for
/// it may hold anything else.
const PREFIX_PARTS: [&str; 13] = [
    "bin",
    "lib",
    "lib32",
    "lib64",
    "libexec",
    "include",
    "share",
    "conf",
    "jmods",
    "release",
    "pyvenv.cfg",
    "x86_64-conda-linux-gnu",
    "aarch64-conda-linux-gnu",
];

/// What stands beside `bin` in a Python virtual environment, and in a conda environment.
const ENVIRONMENT_MARKS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];

/// A command, and what a `Job` needs to run it, directly or from a Makefile.
#[derive(Clone, Debug)]
pub struct Tool {
    pub path: PathBuf,
    pub readable: Vec<PathBuf>,
    pub env: Vec<(String, OsString)>,
}

impl Tool {
    /// Finds a command on the user's `PATH`, looking through a version manager's shim.
    pub fn find(name: &str) -> Option<Tool> {
        static FOUND: LazyLock<Mutex<HashMap<String, Option<Tool>>>> =
            LazyLock::new(Mutex::default);
        let mut found = FOUND.lock().unwrap_or_else(PoisonError::into_inner);
        let tool = found.entry(name.to_owned());
        tool.or_insert_with(|| locate(name).and_then(Tool::at))
            .clone()
    }

    /// Gathers the installation of the command, of its interpreter, and so on down.
    fn at(path: PathBuf) -> Option<Tool> {
        let mut commands = vec![path.clone()];
        let mut readable = Vec::new();
        let mut folders = Vec::new();
        while let Some(command) = commands.pop() {
            let (Ok(real), Some(folder)) = (command.canonicalize(), command.parent()) else {
                continue;
            };
            if readable.contains(&command) {
                continue;
            }
            readable.extend(installation(&real));
            // An environment's commands may be links to elsewhere, and still need its packages.
            if ENVIRONMENT_MARKS
                .iter()
                .any(|mark| folder.with_file_name(mark).exists())
            {
                readable.extend(installation(&command));
            }
            commands.extend([&command, &real].into_iter().filter_map(|c| base_python(c)));
            commands.extend(interpreter(&real));
            folders.push(folder.to_owned());
            readable.push(command);
        }
        readable.sort();
        readable.dedup();
        folders.dedup();
        let mut env = vec![("PATH".to_owned(), env::join_paths(&folders).ok()?)];
        env.extend(own_libraries(&readable).map(|path| ("LD_LIBRARY_PATH".to_owned(), path)));
        // Python finds what `pip install --user` put here through `HOME`, which a run changes.
        let prefix = path
            .ancestors()
            .nth(2)
            .filter(|prefix| prefix.ends_with(".local"));
        env.extend(prefix.map(|prefix| ("PYTHONUSERBASE".to_owned(), prefix.into())));
        Some(Tool {
            path,
            readable,
            env,
        })
    }
}

/// The Python from which the virtual environment that holds `command` was made.
fn base_python(command: &Path) -> Option<PathBuf> {
    let settings = fs::read_to_string(command.parent()?.with_file_name("pyvenv.cfg")).ok()?;
    let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
    let home = Path::new(pairs.find(|(key, _)| key.trim() == "home")?.1.trim());
    let names = ["python3", "python"].map(|name| home.join(name));
    names.into_iter().find(|path| is_executable(path))
}

/// The program that a script's `#!` line names, directly or through `env`.
fn interpreter(script: &Path) -> Option<PathBuf> {
    const LONGEST_LINE: u64 = 256;
    let mut line = String::new();
    let mut start = BufReader::new(File::open(script).ok()?.take(LONGEST_LINE));
    start.read_line(&mut line).ok()?;
    let mut words = line.strip_prefix("#!")?.split_whitespace();
    match Path::new(words.next()?) {
        env if env.ends_with("env") => locate(words.find(|word| !word.starts_with('-'))?),
        path => path.is_absolute().then(|| path.to_owned()),
    }
}

/// The part of the user's `LD_LIBRARY_PATH` that lies in a tool's folders. A compiler that was
/// loaded with `module load` needs it, and so does what it builds.
fn own_libraries(readable: &[PathBuf]) -> Option<OsString> {
    let given = env::var_os("LD_LIBRARY_PATH")?;
    let real = env::split_paths(&given).flat_map(fs::canonicalize);
    let own = real.filter(|folder| readable.iter().any(|part| folder.starts_with(part)));
    env::join_paths(own).ok().filter(|path| !path.is_empty())
}

/// A program's `PATH`: the job's own folders, and then the system's, which must not hide them.
pub fn complete_path(given: &OsStr) -> OsString {
    let system: Vec<_> = env::split_paths(SYSTEM_PATH).collect();
    let mut path = OsString::new();
    for folder in env::split_paths(given) {
        if !folder.as_os_str().is_empty() && !system.contains(&folder) {
            path.push(folder);
            path.push(":");
        }
    }
    path.push(SYSTEM_PATH);
    path
}

/// The absolute folders of the user's `PATH`.
pub fn search_path() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_else(|| SYSTEM_PATH.into());
    let folders = env::split_paths(&path);
    folders.filter(|folder| folder.is_absolute()).collect()
}

fn locate(name: &str) -> Option<PathBuf> {
    search_path()
        .into_iter()
        .map(|folder| folder.join(name))
        .filter(|path| is_executable(path))
        .find_map(|path| match manager_of(&path) {
            Some(manager) => ask(&manager, name),
            None => Some(path),
        })
}

fn is_executable(path: &Path) -> bool {
    path.is_file() && access(path, Access::EXEC_OK).is_ok()
}

/// The version manager of which `path` is a shim: rustup, or pyenv and the likes of it.
fn manager_of(path: &Path) -> Option<PathBuf> {
    let identity = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    let rustup = path.with_file_name("rustup");
    if path != rustup && identity(path) == identity(&rustup) {
        return Some(rustup);
    }
    let root = path
        .parent()
        .filter(|folder| folder.ends_with("shims"))?
        .parent()?;
    let name = root.file_name()?.to_str()?.trim_start_matches('.');
    [root.join("bin"), root.join("libexec")]
        .into_iter()
        .chain(search_path())
        .map(|folder| folder.join(name))
        .find(|manager| is_executable(manager))
}

/// Asks a version manager for the real command. It is asked from `/`, because a file in the
/// current folder, which may be a submission, could name any program as the toolchain.
fn ask(manager: &Path, name: &str) -> Option<PathBuf> {
    let output = Command::new(manager)
        .args(["which", name])
        .current_dir("/")
        .env("PWD", "/")
        .env("RUSTUP_AUTO_INSTALL", "0")
        .stdin(Stdio::null())
        .output()
        .ok()?;
    let path = PathBuf::from(str::from_utf8(&output.stdout).ok()?.trim_end());
    (output.status.success() && is_executable(&path)).then_some(path)
}

/// The folders of the installation of which `executable` is a part.
fn installation(executable: &Path) -> Vec<PathBuf> {
    let folder = executable.parent().filter(|folder| folder.ends_with("bin"));
    let Some(prefix) = folder.and_then(Path::parent) else {
        return Vec::new();
    };
    // The system's tools are always readable, and `~/bin` and `~/lib` hold a person's own things.
    let home = env::home_dir().and_then(|home| home.canonicalize().ok());
    if SYSTEM_PREFIXES.map(Path::new).contains(&prefix) || home.as_deref() == Some(prefix) {
        return Vec::new();
    }
    let mut parts: Vec<_> = PREFIX_PARTS.map(|part| prefix.join(part)).into();
    parts.retain(|part| part.exists() && !part.ends_with(".local/share"));
    // Homebrew's packages use one another's libraries.
    parts.extend(
        prefix
            .ancestors()
            .find(|folder| folder.ends_with("Cellar"))
            .map(Into::into),
    );
    parts
}
