//! Builds a console program that was written for Visual C++, against a suite's stand-in headers.

mod rewrite;
mod symbols;

use std::ffi::OsString;
use std::path::PathBuf;

use super::build_dir::{BuildDir, Made};
use super::language::Language;
use super::languages::c;
use super::paths;
use crate::suite::Recipe;

/// Flags for C and for C++, in the order in which they are tried.
const DIALECTS: [(&[&str], &[&str]); 4] = [
    (&["-std=gnu17"], &["-std=gnu++17"]),
    (&["-std=c11"], &["-std=gnu++17", "-DGRIDMARK_MORE_HEADERS"]),
    (
        &["-std=gnu2x"],
        &["-std=gnu++14", "-DGRIDMARK_FEWER_HEADERS"],
    ),
    (&["-std=gnu17"], &["-std=gnu++20"]),
];

/// `files` is all of the submission. It may be called again on a copy of what it has rewritten.
pub fn build(dir: &mut BuildDir, recipe: &Recipe, plan: &c::Plan, files: &[PathBuf]) -> Made {
    rewrite::to_standard_cpp(&dir.root, files)?;
    let stand_ins = dir.scratch.join("stand-ins");
    for (name, bytes) in &recipe.stand_ins {
        paths::write(&stand_ins.join(name), bytes)?;
    }
    let start = dir.first_of(DIALECTS, |dir, (for_c, for_cpp)| {
        plan.link(dir, &recipe.flags, |dir, source| {
            let language = Language::of(source).unwrap_or(Language::Cpp);
            let dialect = if language == Language::C {
                for_c
            } else {
                for_cpp
            };
            let mut flags: Vec<OsString> = dialect.iter().map(Into::into).collect();
            flags.extend(["-isystem".into(), stand_ins.clone().into()]);
            if let (Some(prelude), Language::Cpp) = (&recipe.prelude, language) {
                flags.extend(["-include".into(), stand_ins.join(prelude).into()]);
            }
            flags.extend(recipe.flags.iter().map(Into::into));
            plan.compile(dir, source, language, &flags)
        })
    })?;
    if start.is_none() && dir.stopped.is_none() {
        symbols::check(&dir.log_text())?;
    }
    Ok(start)
}
