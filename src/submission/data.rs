//! The data files that were handed in, which a program finds in its working folder as at home.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use regex::regex;

use super::language::is_code;
use super::{paths, project};
use crate::tree;

/// Every case gets its own copies, so of files that the code does not name, only a few are taken.
const MOST_UNNAMED: usize = 32;
const MOST_UNNAMED_BYTES: u64 = 1 << 20;
/// A path with backslashes is one name here, and a file system takes none longer.
const LONGEST_NAME: usize = 255;
/// The most `..` by which a program may reach a data file.
const MOST_STEPS_UP: usize = 4;

#[derive(Default)]
pub struct Data {
    /// Each file, by its name in the working folder.
    files: BTreeMap<PathBuf, PathBuf>,
    /// The other ways in which the code spells those names.
    spellings: BTreeMap<PathBuf, PathBuf>,
}

impl Data {
    /// The data files of the built copy at `root`.
    ///
    /// A program may have been run from its own folder or from any above it, so a file is offered
    /// under its path from each of them. The nearest folder wins a name.
    pub(super) fn find(root: &Path, home: &Path, executable: &Path) -> Self {
        let all = tree::files(root).unwrap_or_default();
        let data: Vec<_> = (all.iter())
            .filter(|file| is_data(file) && root.join(file) != executable)
            .collect();
        if data.is_empty() {
            return Self::default();
        }
        let code = all.iter().filter(|file| is_code(file));
        let code: String = code
            .filter_map(|file| paths::read_text(&root.join(file)).ok())
            .collect();
        let literals = regex!(r#""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#).find_iter(&code);
        let literals: Vec<_> = literals
            .map(|literal| literal.as_str().trim_matches(['"', '\'']))
            .collect();
        let lower_literals = literals.join("\n").to_lowercase();
        // A program that lists its folder would show a stray file in its output.
        let lists_folder = regex!(r"\b(?:listdir|scandir|i?glob|iterdir|walk|opendir|read_dir|listFiles|directory_iterator)\b|Files\.list").is_match(&code);

        let (mut files, mut unnamed) = (BTreeMap::new(), BTreeMap::new());
        for folder in home.ancestors() {
            for file in &data {
                let Ok(name) = file.strip_prefix(folder) else {
                    continue;
                };
                let is_named = is_named(name, &lower_literals, lists_folder);
                let offered = if is_named { &mut files } else { &mut unnamed };
                offered.entry(name.to_owned()).or_insert(root.join(file));
            }
        }
        let spellings = spellings(&literals, files.keys());
        let sizes = unnamed.values().filter_map(|file| file.metadata().ok());
        let bytes: u64 = sizes.map(|metadata| metadata.len()).sum();
        if !lists_folder && unnamed.len() <= MOST_UNNAMED && bytes <= MOST_UNNAMED_BYTES {
            files.append(&mut unnamed);
        }
        Self { files, spellings }
    }

    /// The working folder, inside a scratch folder: deep enough for each `..` in a file's name.
    pub fn working_folder(&self) -> PathBuf {
        let depth = self.spellings.keys().map(|name| steps_up(name)).max();
        std::iter::repeat_n("build", depth.unwrap_or(0)).collect()
    }

    /// Copies the files to the [working folder](Self::working_folder), where nothing has run yet.
    /// What is already there stays, and no file goes at or below a path in `except`.
    pub fn place(&self, folder: &Path, except: &[&str]) -> io::Result<()> {
        // A spelling stands for whatever has the name by now, which may be a case's file.
        let respelt = (self.spellings.iter()).map(|(spelling, name)| (spelling, folder.join(name)));
        let own = self.files.iter().map(|(name, file)| (name, file.clone()));
        for (name, original) in own.chain(respelt) {
            let copy = folder.join(name);
            let is_blocked = copy.ancestors().any(|up| up.is_file()) || copy.exists();
            let is_excepted = except.iter().any(|path| name.starts_with(path));
            if original.is_file() && !is_blocked && !is_excepted {
                fs::create_dir_all(paths::folder_of(&copy))?;
                paths::copy(&original, &copy)?;
            }
        }
        Ok(())
    }

    /// The name of a file of text that is not UTF-8.
    pub(super) fn in_legacy_encoding(&self) -> Option<&Path> {
        let is_legacy = |bytes: Vec<u8>| !bytes.contains(&0) && str::from_utf8(&bytes).is_err();
        let mut files = self.files.iter();
        let found = files.find(|(_, file)| fs::read(file).is_ok_and(is_legacy));
        found.map(|(name, _)| name.as_path())
    }
}

/// The strings that lead to one of `names` on their author's machine: in another letter case, with
/// backslashes, or from the build folder in which an editor starts the program.
fn spellings<'a>(
    literals: &[&str],
    names: impl Iterator<Item = &'a PathBuf>,
) -> BTreeMap<PathBuf, PathBuf> {
    let lower = |name: &'a PathBuf| (name.to_string_lossy().to_lowercase(), name);
    let names: BTreeMap<_, _> = names.map(lower).collect();
    let respelt = |literal: &&str| {
        let spelling = literal.replace(r"\\", r"\");
        let parts = spelling.split(['/', '\\']);
        let parts: Vec<_> = parts
            .skip_while(|part| matches!(*part, "." | ".."))
            .collect();
        let name = names.get(&parts.join("/").to_lowercase())?;
        let spelling = PathBuf::from(spelling);
        let is_short = spelling.as_os_str().len() <= LONGEST_NAME;
        (is_short && steps_up(&spelling) <= MOST_STEPS_UP).then(|| (spelling, name.to_path_buf()))
    };
    literals.iter().filter_map(respelt).collect()
}

fn steps_up(path: &Path) -> usize {
    path.iter().filter(|part| *part == "..").count()
}

fn is_data(file: &Path) -> bool {
    const NOT_DATA: [&str; 12] = [
        "o", "d", "a", "pyc", "class", "jar", "pdf", "doc", "docx", "sln", "iml", "filters",
    ];
    let name = paths::lower_name(file);
    !is_code(file)
        && !project::is_project_file(file)
        && !paths::has_extension(file, &NOT_DATA)
        && !name.starts_with("readme")
        && !name.starts_with(".git")
}

/// Whether the program's strings name a file or its folder. `level` stands for `level1.txt` too,
/// and `.txt` does for a program that lists its folder.
fn is_named(name: &Path, lower_literals: &str, lists_folder: bool) -> bool {
    let first = Path::new(name.iter().next().unwrap_or_default());
    let stem = paths::stem(first).to_lowercase();
    let stem = stem.trim_end_matches(|c: char| c.is_ascii_digit() || "_-".contains(c));
    let extension = name.extension().filter(|_| lists_folder && first == name);
    lower_literals.contains(&paths::lower_name(name))
        || (stem.len() > 2 && lower_literals.contains(stem))
        || lower_literals.lines().any(|literal| {
            let is_pattern = |ending: &std::ffi::OsStr| {
                literal.trim_start_matches('*') == format!(".{}", ending.display())
            };
            literal == stem || extension.is_some_and(is_pattern)
        })
}
