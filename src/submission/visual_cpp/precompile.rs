//! Compiles the prelude, with the standard headers that a program includes, once for all sources.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use regex::regex;

use crate::submission::build_dir::BuildDir;
use crate::submission::error::SubmissionError;
use crate::submission::language::Language;
use crate::submission::languages::c;
use crate::submission::paths;

/// Precompiling takes about as long as it then saves on this many sources.
const BREAK_EVEN: usize = 3;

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
    code: &str,
    flags: Vec<OsString>,
) -> Result<Option<PathBuf>, SubmissionError> {
    // <cassert> is left out, as it depends on what a source defines before it.
    let standard = regex!(
        r"(?m)^[ \t]*#[ \t]*include[ \t]*<(bits/stdc\+\+\.h|array|deque|filesystem|fstream|functional|iomanip|list|map|numeric|queue|random|regex|set|sstream|stack|thread|unordered_map|unordered_set)>"
    );
    let included = standard.captures_iter(code);
    let included: BTreeSet<&str> = included.map(|found| found.extract::<1>().1[0]).collect();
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
