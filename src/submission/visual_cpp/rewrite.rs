//! Rewrites what only Visual C++ accepts, where the standard form means the same.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use regex::bytes::regex;

use crate::submission::includes::{self, Include};
use crate::submission::language::is_c_code;

pub fn to_standard_cpp(root: &Path, files: &[PathBuf]) -> io::Result<()> {
    let forms = [
        (regex!(r"(?m)^([ \t]*)void(\s+main\s*\()"), "${1}int${2}"),
        (regex!(r"(\w[ >]*&) *const( +\w+ *[,)])"), "${1}${2}"),
        (
            regex!(r"\bthrow +(?:std::)?exception\( *([^) ])"),
            "throw std::runtime_error(${1}",
        ),
    ];
    for file in files.iter().filter(|file| is_c_code(file)) {
        let mut source = fs::read(root.join(file))?;
        for (old, new) in forms {
            source = old.replace_all(&source, new.as_bytes()).into_owned();
        }
        let source = includes::rewrite(&source, |include| system_header(include, files));
        fs::write(root.join(file), source)?;
    }
    Ok(())
}

/// Windows finds a system header in any letter case, and the stand-ins are in lower case.
fn system_header(include: &Include, files: &[PathBuf]) -> Option<String> {
    let name = &include.name;
    let is_own = files
        .iter()
        .any(|file| file.ends_with(name.trim_start_matches(['.', '/'])));
    let lower_case = name.to_lowercase().replace('\\', "/");
    (!is_own && !name.starts_with('/') && lower_case != *name).then(|| format!("<{lower_case}>"))
}
