//! Builds a program once more, with debug information, sanitizers and the compiler's warnings.
//!
//! The flags go in through wrappers of the compilers, so they reach a Makefile's commands and a
//! suite's as they do our own.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use super::build_dir::{BuildDir, FlagEdit};
use super::data::Data;
use super::error::SubmissionError;
use super::language::{Language, is_code, is_makefile};
use super::languages::c::ZERO_LOCALS;
use super::plan::Method;
use super::program::{Built, Program};
use super::stage::Staged;
use super::{execute, make, paths, provide};
use crate::sandbox::{Sandbox, Tool};
use crate::{text, tree};

const C_DROPPED: &str = "-w|-s|-static|-Werror*|-pedantic-errors|-flto*|-fsanitize=*";
const C_FLAGS: &str = "-O0 -g -gdwarf-4 -fno-omit-frame-pointer -fsanitize=address,undefined \
    -fsanitize-recover=address -fno-sanitize=alignment,nonnull-attribute,vptr \
    -D_GLIBCXX_ASSERTIONS -U_FORTIFY_SOURCE -Wall -Wextra -Wno-error";
/// As shared libraries, GCC's two runtimes do not write to one log.
const GCC_FLAGS: &str = "-static-libasan -static-libubsan";
/// A console program's graded build lets a function end without its `return`. UBSan's checks of
/// pointers double its code, and AddressSanitizer reports the bad access. Only lines are looked up.
const CONSOLE_FLAGS: &str = "-fno-sanitize=return,null,pointer-overflow -g1";
const RUST_FLAGS: &str = "-g -Copt-level=1 -Cdebug-assertions=off -Cforce-frame-pointers=yes";

impl Program {
    /// The same program with run-time checks, and the compilers' whole log. It is `None` for
    /// Python, Java and ready-made executables, and where such a build fails.
    pub fn with_sanitizers(&self, sandbox: &Sandbox) -> Option<(Program, String)> {
        let language = self.language().filter(|language| language.is_native())?;
        if matches!(self.built.plan.method, Method::Nothing) {
            return None;
        }
        let rebuild = |is_full| self.rebuild(sandbox, language, is_full).ok().flatten();
        rebuild(true).or_else(|| rebuild(false))
    }

    /// Unless `is_full`, it does without what a toolchain may not ship: GCC's static runtimes, or
    /// Rust's AddressSanitizer.
    fn rebuild(
        &self,
        sandbox: &Sandbox,
        language: Language,
        is_full: bool,
    ) -> Result<Option<(Program, String)>, SubmissionError> {
        let old = &*self.built;
        let (staged, files) = self.copy_sources(sandbox)?;
        let mut dir = BuildDir::new(sandbox, staged.scratch.path(), &old.recipe);
        provide::supply(&mut dir, &staged, &files, &old.provided)?;
        if language == Language::Rust {
            let sanitizer = if is_full { "-Zsanitizer=address" } else { "" };
            let (dropped, added) = ("-O|-g|-Copt-level=*", format!("{RUST_FLAGS} {sanitizer}"));
            dir.access.set("RUSTC_BOOTSTRAP", "1");
            dir.wrap("rustc", FlagEdit { dropped, added })?;
        } else {
            let makefiles = files.iter().filter(|file| is_makefile(file));
            let rules = makefiles.filter_map(|file| paths::read_text(&dir.root.join(file)).ok());
            let commands: String = rules.chain(old.recipe.command.clone()).collect();
            let allowed = match old.plan.method {
                Method::VisualCpp(_) => CONSOLE_FLAGS,
                _ => "",
            };
            for (name, _) in make::compilers(&commands) {
                let runtimes = if is_full && is_gcc(name) {
                    GCC_FLAGS
                } else {
                    ""
                };
                let unset = unset_variables_flag(&mut dir, name)?;
                let added = format!("{C_FLAGS} {runtimes} {unset} {allowed}");
                dir.wrap(
                    name,
                    FlagEdit {
                        dropped: C_DROPPED,
                        added,
                    },
                )?;
            }
        }
        let Some(start) = execute::execute(&mut dir, &old.plan, &old.recipe, &files)? else {
            return Ok(None);
        };
        let (log, root) = (dir.log_text(), staged.root());
        let built = Built {
            data: Data::find(&root, &old.plan.home, &start.executable),
            staged,
            root,
            files,
            added: old.added.clone(),
            plan: old.plan.clone(),
            recipe: old.recipe.clone(),
            provided: old.provided.clone(),
            unprovided: old.unprovided.clone(),
            warnings: Vec::new(),
        };
        let program = Program {
            built: Arc::new(built),
            access: dir.into_access(),
            start,
            first_args: self.first_args.clone(),
        };
        Ok(Some((program, log)))
    }

    /// A new copy of the files that the first build started from, and none that it made.
    fn copy_sources(&self, sandbox: &Sandbox) -> Result<(Staged, Vec<PathBuf>), SubmissionError> {
        let old = &*self.built;
        let mut staged = Staged::empty(sandbox)?;
        staged.links.clone_from(&old.staged.links);
        let mut files = tree::files(&old.root)?;
        files.retain(|file| old.files.contains(file));
        for file in &files {
            let (original, copy) = (old.root.join(file), staged.root().join(file));
            fs::create_dir_all(paths::folder_of(&copy))?;
            paths::copy(&original, &copy)?;
            if is_code(file) {
                // Without mounts, the code was pointed at the first build's provided folders.
                let [from, to] =
                    [&old.staged, &staged].map(|s| s.scratch.path().as_os_str().as_encoded_bytes());
                fs::write(&copy, text::replace(&fs::read(&copy)?, from, to))?;
            }
        }
        Ok((staged, files))
    }
}

/// Unoptimised, a pointer that was never set may happen to be valid. This gives it a value that is
/// not, if the compiler can.
fn unset_variables_flag(dir: &mut BuildDir, name: &str) -> Result<&'static str, SubmissionError> {
    let Some(compiler) = dir.allow(name) else {
        return Ok("");
    };
    for flag in [ZERO_LOCALS, "-ftrivial-auto-var-init=pattern"] {
        if dir.takes_flag(&compiler, flag)? {
            return Ok(flag);
        }
    }
    Ok("")
}

/// On macOS, and wherever `cc` is a link to it, the usual names are clang's.
fn is_gcc(name: &str) -> bool {
    let real = Tool::find(name).and_then(|tool| tool.path.canonicalize().ok());
    !cfg!(target_os = "macos")
        && real.is_some_and(|path| !paths::lower_name(&path).contains("clang"))
}
