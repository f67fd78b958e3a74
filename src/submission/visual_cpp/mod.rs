//! Builds a console program that was written for Visual C++, against a suite's stand-in headers.
//!
//! Each source is compiled once, and again only if another dialect could mend its errors.

mod dialect;
mod precompile;
mod rewrite;
mod symbols;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use self::dialect::Dialect;
use super::build_dir::{BuildDir, Made};
use super::error::SubmissionError;
use super::language::{Language, is_c_code};
use super::languages::c;
use super::paths;
use crate::suite::Recipe;
use crate::text;

/// `files` is all of the submission. It may be called again on a copy of what it has rewritten.
pub fn build(dir: &mut BuildDir, recipe: &Recipe, plan: &c::Plan, files: &[PathBuf]) -> Made {
    rewrite::to_standard_cpp(&dir.root, files)?;
    let stand_ins = dir.scratch.join("stand-ins");
    for (name, bytes) in &recipe.stand_ins {
        paths::write(&stand_ins.join(name), bytes)?;
    }
    let [.., other_programs] = &plan.others;
    let mut own_files = Vec::new();
    for file in files.iter().filter(|file| is_c_code(file)) {
        let lies_with = |other: &PathBuf| file.starts_with(paths::folder_of(other));
        if !other_programs.iter().any(lies_with) {
            own_files.push((file.as_path(), paths::read_text(&dir.root.join(file))?));
        }
    }

    let mut compiler = Compiler {
        recipe,
        plan,
        prelude: recipe.prelude.as_ref().map(|name| stand_ins.join(name)),
        precompiled: None,
        ready: BTreeMap::new(),
        zeroed: zeroed_languages(dir)?,
        stand_ins,
    };
    if let Some(prelude) = compiler.prelude.as_ref().filter(|_| precompile::pays(plan)) {
        let flags = compiler.flags(&dialect::USUAL_CPP, None);
        compiler.precompiled = precompile::header(dir, prelude, &own_files, flags)?;
    }
    if compiler.precompiled.is_some() {
        let flags = compiler.flags(&dialect::USUAL_CPP, compiler.precompiled.as_ref());
        compiler.ready = plan.compile_ahead(dir, &flags)?;
    }
    let mut has_failed = false;
    let start = plan.link(dir, &recipe.flags, |dir, source| {
        // The other program's sources cannot make up for a broken one of this program.
        if has_failed && other_programs.iter().any(|other| other == source) {
            return Ok(None);
        }
        let object = compiler.compile(dir, source)?;
        has_failed |= object.is_none();
        Ok(object)
    })?;
    if let Some(header) = &compiler.precompiled {
        fs::remove_file(precompile::output_of(header))?;
    }
    if start.is_none() && dir.stopped.is_none() {
        let own_code: Vec<_> = own_files.into_iter().map(|(_, code)| code).collect();
        symbols::check(&dir.log_text(), &own_code.join("\n"))?;
    }
    // glibc's cache leaves a random key in freed blocks, so a stray read would vary from run to run.
    (dir.access).set("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0");
    Ok(start)
}

/// The languages whose compilers can zero locals. What a variable that was never set finds on the
/// stack depends on the machine, and so would the score.
fn zeroed_languages(dir: &mut BuildDir) -> Result<Vec<Language>, SubmissionError> {
    let mut zeroed = Vec::new();
    for language in [Language::C, Language::Cpp] {
        if let Ok(compiler) = dir.need(language.tools())
            && dir.takes_flag(&compiler, c::ZERO_LOCALS)?
        {
            zeroed.push(language);
        }
    }
    Ok(zeroed)
}

struct Compiler<'a> {
    recipe: &'a Recipe,
    plan: &'a c::Plan,
    stand_ins: PathBuf,
    prelude: Option<PathBuf>,
    /// A header that takes the prelude's place in the usual dialect.
    precompiled: Option<PathBuf>,
    /// The sources that were compiled ahead, with their warnings.
    ready: BTreeMap<PathBuf, (c::Object, Vec<u8>)>,
    zeroed: Vec<Language>,
}

impl Compiler<'_> {
    fn compile(&self, dir: &mut BuildDir, source: &Path) -> c::Compiled {
        if let Some((object, warnings)) = self.ready.get(source) {
            dir.log.extend(warnings);
            return Ok(Some(object.clone()));
        }
        let (usual, others) = dialect::of(Language::of(source));
        let first = (usual, self.precompiled.as_ref().or(self.prelude.as_ref()));
        let retries = others.iter().map(|other| (other, self.prelude.as_ref()));
        let mut errors = String::new();
        dir.first_of(
            [first].into_iter().chain(retries),
            |dir, (dialect, prelude)| {
                if !dialect.may_mend(&errors) {
                    return Ok(None);
                }
                let before = dir.log.len();
                let flags = self.flags(dialect, prelude);
                let object = self.plan.compile(dir, source, dialect.language, &flags)?;
                errors += &text::decode(&dir.log[before..]);
                Ok(object)
            },
        )
    }

    fn flags(&self, dialect: &Dialect, prelude: Option<&PathBuf>) -> Vec<OsString> {
        let mut flags: Vec<OsString> = dialect.flags.iter().map(Into::into).collect();
        flags.extend(["-isystem".into(), self.stand_ins.clone().into()]);
        if let (Some(prelude), Language::Cpp) = (prelude, dialect.language) {
            flags.extend(["-include".into(), prelude.into()]);
        }
        if self.zeroed.contains(&dialect.language) {
            flags.push(c::ZERO_LOCALS.into());
        }
        flags.extend(self.recipe.flags.iter().map(Into::into));
        flags
    }
}
