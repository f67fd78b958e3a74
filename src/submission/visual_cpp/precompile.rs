//! Compiles the prelude, with the standard headers that a program includes, once for all sources.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use regex::regex;

use crate::submission::build_dir::BuildDir;
use crate::submission::error::SubmissionError;
use crate::submission::language::{Language, is_header};
use crate::submission::languages::c;
use crate::submission::paths;

/// Precompiling takes about as long as it then saves on this many sources.
const BREAK_EVEN: usize = 3;

/// Each of these takes seconds, so it must pay for itself.
const LARGE: [&str; 3] = ["bits/stdc++.h", "filesystem", "regex"];

pub fn pays(plan: &c::Plan) -> bool {
    let [own, shared, _] = &plan.others;
    let sources = own.iter().chain(shared).chain([&plan.main]);
    let in_cpp = sources.filter(|source| Language::of(source) == Some(Language::Cpp));
    in_cpp.count() > BREAK_EVEN
}

/// Where the compiler looks for a header's precompiled form.
pub fn output_of(header: &Path) -> PathBuf {
    header.with_added_extension("gch")
}

/// The header to include in place of the prelude, or none if it could not be precompiled.
pub fn header(
    dir: &mut BuildDir,
    prelude: &Path,
    files: &[(&Path, String)],
    flags: Vec<OsString>,
) -> Result<Option<PathBuf>, SubmissionError> {
    let included = standard_headers(files);
    let mut text = format!("#include \"{}\"\n", prelude.display());
    text.extend(included.iter().map(|name| format!("#include <{name}>\n")));
    let header = dir.new_name(".h");
    paths::write(&header, text.as_bytes())?;

    let mut args = c::usual_flags(Language::Cpp);
    args.extend(flags);
    args.extend(["-xc++-header".into(), "-c".into(), header.clone().into()]);
    args.extend(["-o".into(), output_of(&header).into()]);
    let compiler = dir.need(Language::Cpp.tools())?;
    let before = dir.log.len();
    let is_made = dir.run(&compiler, args, Path::new(""))?;
    dir.log.truncate(before);
    Ok(is_made.then_some(header))
}

/// The standard headers that are worth precompiling for these files.
fn standard_headers<'a>(files: &'a [(&Path, String)]) -> Vec<&'a str> {
    // <cassert> is left out, as it depends on what a source defines before it.
    let standard = regex!(
        r"(?m)^[ \t]*#[ \t]*include[ \t]*<(bits/stdc\+\+\.h|array|deque|filesystem|fstream|functional|iomanip|list|map|numeric|queue|random|regex|set|sstream|stack|thread|unordered_map|unordered_set)>"
    );
    let mut users = BTreeMap::new();
    for (file, code) in files {
        for found in standard.captures_iter(code) {
            // A header of the program's own may pass it on to every source.
            let sources = if is_header(file) { files.len() } else { 1 };
            *users.entry(found.extract::<1>().1[0]).or_insert(0) += sources;
        }
    }
    users.retain(|name, &mut sources| sources > BREAK_EVEN || !LARGE.contains(name));
    users.into_keys().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_header_is_precompiled_only_if_many_sources_may_read_it() {
        let file = |name, code: &str| (Path::new(name), code.to_owned());
        let mut files = vec![
            file("a.cpp", "#include <regex>\n#include <map>\n"),
            file("b.cpp", "#include <regex>\n"),
            file("c.cpp", "#include <regex>\n"),
            file("c.h", "#include <filesystem>\n"),
        ];
        assert_eq!(standard_headers(&files), ["filesystem", "map"]);
        files.push(file("d.cpp", "#include <regex>\n"));
        assert_eq!(standard_headers(&files), ["filesystem", "map", "regex"]);
    }
}
