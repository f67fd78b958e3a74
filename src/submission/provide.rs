//! Supplies a course's support folder under the path that submissions use for it.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::languages::Language;
use super::workshop::Workshop;
use super::{Staged, Unjudged, headers, make, tree};

/// `--provide PATH=FOLDER`.
#[derive(Clone, Debug)]
pub struct Provided {
    pub path: PathBuf,
    pub folder: PathBuf,
}

impl FromStr for Provided {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (path, folder) = text.split_once('=').ok_or("expected PATH=FOLDER")?;
        let (path, folder) = (PathBuf::from(path), PathBuf::from(folder));
        if !path.is_absolute() || path.parent().is_none() {
            return Err(format!(
                "{} is not an absolute path below /",
                path.display()
            ));
        }
        if !folder.is_dir() {
            return Err(format!("{} is not a folder", folder.display()));
        }
        Ok(Self { path, folder })
    }
}

/// An absolute path, after something that shows it to be the start of one.
static ABSOLUTE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?m)(^|[\s"'<=:(,]|-[IL])(/[\w.+-]+(?:/[\w.+-]+)*)"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// Points the copy at our own copies of the provided folders, which its build may write in.
/// Returns the paths outside the system that its build names and nobody provides.
pub fn supply(staged: &Staged, provided: &[Provided]) -> io::Result<Vec<PathBuf>> {
    let copy_of = |index: usize| staged.scratch.path().join(format!("provided{index}"));
    let redirect = |path: &Path| {
        let index = provided.iter().position(|p| path.starts_with(&p.path))?;
        let inside = path.strip_prefix(&provided[index].path).ok()?;
        let stays_inside = inside.components().all(|part| part != Component::ParentDir);
        stays_inside.then(|| {
            copy_of(index)
                .join(inside)
                .components()
                .collect::<PathBuf>()
        })
    };
    let mut wanted = Vec::new();
    for (link, target) in &staged.links {
        match redirect(target) {
            Some(copy) => std::os::unix::fs::symlink(copy, staged.root().join(link))?,
            None => wanted.push(target.clone()),
        }
    }
    let mend = |path: &Path, wanted: &mut Vec<PathBuf>| {
        let is_makefile = make::is_makefile(path);
        if is_makefile || headers::is_header(path) || Language::of(path).is_some() {
            let old = fs::read(path)?;
            let lines = old.split_inclusive(|&byte| byte == b'\n').map(|line| {
                let directive = line.trim_ascii_start().strip_prefix(b"#");
                let is_include = directive.is_some_and(|d| d.trim_ascii().starts_with(b"include"));
                let builds = is_include || (is_makefile && directive.is_none());
                ABSOLUTE.replace_all(line, |found: &Captures| {
                    let named = PathBuf::from(&*String::from_utf8_lossy(&found[2]));
                    let path = redirect(&named).unwrap_or_else(|| {
                        wanted.extend(builds.then(|| named.clone()));
                        named
                    });
                    [&found[1], path.as_os_str().as_encoded_bytes()].concat()
                })
            });
            fs::write(path, lines.collect::<Vec<_>>().concat())?;
        }
        io::Result::Ok(())
    };
    for file in staged.files()? {
        mend(&staged.root().join(file), &mut wanted)?;
    }
    for (index, provided) in provided.iter().enumerate() {
        for file in tree::files(&provided.folder)? {
            let copy = copy_of(index).join(&file);
            tree::write(&copy, &fs::read(provided.folder.join(&file))?)?;
            mend(&copy, &mut Vec::new())?;
        }
    }
    wanted.retain(|path| path.is_absolute() && !is_system(path));
    Ok(wanted)
}

fn is_system(path: &Path) -> bool {
    let system = [
        "/usr", "/bin", "/lib", "/lib64", "/dev", "/proc", "/sys", "/etc",
    ];
    system.iter().any(|folder| path.starts_with(folder))
}

/// A build that missed a file, and names a path that it was not given, may be sound at home.
pub fn check_wanted(shop: &Workshop, wanted: &[PathBuf]) -> Result<(), Unjudged> {
    const MISSED: [&str; 5] = [
        "No such file",
        "No rule to make target",
        "cannot find",
        "not found",
        "Permission denied",
    ];
    let named_in_log = |path: &&PathBuf| shop.said(&path.to_string_lossy());
    match wanted.iter().find(named_in_log).or(wanted.first()) {
        Some(path) if MISSED.iter().any(|words| shop.said(words)) => {
            let folder = if path.extension().is_some() {
                tree::folder_of(path)
            } else {
                path
            };
            let top: PathBuf = folder.components().take(3).collect();
            Err(Unjudged::new(
                format!(
                    "the build needs {}, which is not part of the submission",
                    path.display()
                ),
                format!(
                    "If that is the course's, supply it: --provide {}=FOLDER",
                    top.display()
                ),
            ))
        }
        _ => Ok(()),
    }
}
