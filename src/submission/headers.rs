//! Lets `#include` lines written on Windows or macOS find their files, and supplies stand-ins.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::languages::Language;
use super::{Unjudged, tree};
use crate::suite::Recipe;
use crate::text;

static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^([ \t]*#[ \t]*include[ \t]*)(["<])([^">\n]+)[">]"#)
        .expect("the pattern is valid")
});

pub fn is_header(path: &Path) -> bool {
    let name = tree::lower_name(path);
    [".h", ".hpp", ".hh", ".hxx", ".tpp", ".inl"]
        .iter()
        .any(|ending| name.ends_with(ending))
}

pub fn quoted_includes(source: &str) -> Vec<String> {
    let includes = INCLUDE.captures_iter(source.as_bytes());
    let quoted = includes.filter(|include| &include[2] == b"\"");
    quoted
        .map(|include| String::from_utf8_lossy(&include[3]).into())
        .collect()
}

/// Respells each `#include` that names a file in another letter case or with backslashes.
pub fn mend_includes(root: &Path, files: &[PathBuf], recipe: &Recipe) -> io::Result<()> {
    let is_code = |file: &&PathBuf| {
        is_header(file) || matches!(Language::of(file), Some(Language::C | Language::Cpp))
    };
    for file in files.iter().filter(is_code) {
        let source = fs::read(root.join(file))?;
        let mut source = text::clean(&source).into_owned();
        if recipe.headers.is_some() {
            source = without_visual_cpp(source);
        }
        let mended = INCLUDE.replace_all(&source, |include: &Captures| {
            let name = String::from_utf8_lossy(&include[3]);
            match respell(root, files, recipe, file, &name, &include[2] == b"\"") {
                Some(spelling) => [&include[1], spelling.as_bytes()].concat(),
                None => include[0].to_vec(),
            }
        });
        fs::write(root.join(file), mended)?;
    }
    Ok(())
}

/// Rewrites what only Visual C++ accepts, where the standard form means the same.
fn without_visual_cpp(source: Vec<u8>) -> Vec<u8> {
    static FORMS: LazyLock<[(Regex, &str); 3]> = LazyLock::new(|| {
        [
            (r"(?m)^([ \t]*)void(\s+main\s*\()", "${1}int${2}"),
            (r"(\w[ >]*&) *const( +\w+ *[,)])", "${1}${2}"),
            (
                r"\bthrow +(?:std::)?exception\( *([^) ])",
                "throw std::runtime_error(${1}",
            ),
        ]
        .map(|(old, new)| (Regex::new(old).expect("the pattern is valid"), new))
    });
    FORMS.iter().fold(source, |source, (old, new)| {
        old.replace_all(&source, new.as_bytes()).into_owned()
    })
}

fn respell(
    root: &Path,
    files: &[PathBuf],
    recipe: &Recipe,
    includer: &Path,
    name: &str,
    quoted: bool,
) -> Option<String> {
    let folder = tree::folder_of(includer);
    if quoted {
        if root.join(folder).join(name).is_file() || name.starts_with('/') {
            return None;
        }
        let parts = name
            .split(['/', '\\'])
            .filter(|part| !matches!(*part, "" | "." | ".."));
        let ending: PathBuf = parts.collect();
        let like = files
            .iter()
            .filter(|file| tree::ends_with(file, &ending) && *file != includer);
        // Nearness comes first: the other program may have a file that is spelt this very way.
        let nearest =
            like.min_by_key(|file| (tree::distance(folder, file), !file.ends_with(&ending)));
        match nearest {
            // The search path decides among files that are spelt right.
            Some(file) if file.ends_with(name) && !name.contains('/') => return None,
            Some(file) => return Some(format!("\"{}\"", root.join(file).display())),
            None => {}
        }
    }
    let is_own = files.iter().any(|file| file.ends_with(name));
    let lower_case = name.to_lowercase().replace('\\', "/");
    (recipe.headers.is_some() && !is_own && lower_case != name).then(|| format!("<{lower_case}>"))
}

/// Compiler flags for every source, and for C++ alone.
#[derive(Default)]
pub struct Flags {
    pub all: Vec<OsString>,
    pub cpp_only: Vec<OsString>,
}

/// Writes the suite's stand-in headers into the build's scratch folder.
pub fn install(scratch: &Path, recipe: &Recipe) -> io::Result<Flags> {
    let folder = scratch.join("stand-ins");
    let mut flags = Flags::default();
    for (name, bytes) in &recipe.stand_ins {
        tree::write(&folder.join(name), bytes)?;
    }
    if recipe.headers.is_some() {
        flags.all = vec!["-isystem".into(), folder.clone().into()];
    }
    if let Some(prelude) = &recipe.prelude {
        flags.cpp_only = vec!["-include".into(), folder.join(prelude).into()];
    }
    Ok(flags)
}

/// A build that fails on what Windows has and the stand-ins lack may be sound on Windows.
pub fn check_symbols(log: &str) -> Result<(), Unjudged> {
    const DECLARE: &str =
        "Add it to a copy of the suite's headers (gridmark new DIR --from SUITE).";
    const REWRITE: &str = "Rewrite that line in a copy of the submission, or grade it on Windows.";
    static SIGNS: LazyLock<[(regex::Regex, &str, &str); 3]> = LazyLock::new(|| {
        let name = concat!(
            r"['‘]([A-Z][A-Z0-9_]{3,}|_\w+|\w+_s|(?:Get|Set|Read|Write|Fill|Flush|Peek|Create|Find",
            r"|Show|Send|Shell|Query|Alloc|Free|Enable|Delete|Copy|Move|Wait|Load)[A-Z]\w+)['’] ",
            r"(?:was not declared|does not name|has not been declared)"
        );
        let header = r"fatal error: ((?:win|shell|shl|comm|atl|afx|crt|corecrt|vcruntime|intrin|wtypes|x[a-z]+)\w*(?:\.h)?): No such";
        let extension = concat!(
            r"error: (cannot bind non-const lvalue reference|jump to (?:case )?label",
            r"|expected primary-expression before ['‘]unsigned['’]|expected ['‘]\(['’] before ['‘]each['’])"
        );
        [
            (name, "uses $1, which the stand-in headers lack", DECLARE),
            (
                header,
                "includes $1, for which there is no stand-in",
                DECLARE,
            ),
            (
                extension,
                "may rely on Visual C++, which allows this: $1",
                REWRITE,
            ),
        ]
        .map(|(sign, why, remedy)| {
            let sign = regex::Regex::new(sign).expect("the pattern is valid");
            (sign, why, remedy)
        })
    });
    for (sign, why, remedy) in SIGNS.iter() {
        if let Some(found) = sign.captures(log) {
            let mut reason = String::from("the program ");
            found.expand(why, &mut reason);
            return Err(Unjudged::new(reason, *remedy));
        }
    }
    Ok(())
}
