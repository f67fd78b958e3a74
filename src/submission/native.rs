//! Compiles C and C++ that has no Makefile, linking only what the chosen `main` needs.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::languages::{LENIENT_C, Language};
use super::program::Start;
use super::workshop::{Made, Workshop};
use super::{SubmissionError, headers, mains, tree};
use crate::suite::Recipe;

/// Spelt out because distributions differ in their defaults, and a score must not.
const FLAGS: [&str; 5] = [
    "-O2",
    "-g1",
    "-pthread",
    "-fstack-protector-strong",
    "-U_FORTIFY_SOURCE",
];

/// One way to read the sources: the language of `.c` files, and each language's standard.
#[derive(Clone, Copy)]
struct Dialect {
    dot_c: Language,
    c: &'static str,
    cpp: &'static str,
    /// Asks the suite's prelude to bring in more headers than usual, or fewer.
    prelude: Option<&'static str>,
}

const USUAL: Dialect = Dialect {
    dot_c: Language::C,
    c: "-std=gnu17",
    cpp: "-std=gnu++17",
    prelude: None,
};

pub fn start(executable: PathBuf, name: &str) -> Start {
    Start {
        executable,
        typed: crate::shell::quote(&format!("./{name}")),
        native: true,
        ..Start::default()
    }
}

/// What the program is called in commands to paste.
pub fn name(recipe: &Recipe, main: &Path) -> String {
    let stem = || {
        main.file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into()
    };
    recipe.program.clone().unwrap_or_else(stem)
}

pub fn build(
    shop: &mut Workshop,
    recipe: &Recipe,
    main: &Path,
    mains: &[PathBuf],
    files: &[PathBuf],
) -> Made {
    let dialects: Vec<_> = match Language::of(main) {
        Some(Language::C) => {
            // Strict C frees names such as `getline`, which the GNU headers take.
            let strict = Dialect {
                c: "-std=c11",
                ..USUAL
            };
            let newest = Dialect {
                c: "-std=gnu2x",
                ..USUAL
            };
            let as_cpp = Dialect {
                dot_c: Language::Cpp,
                ..USUAL
            };
            let as_cpp = recipe.c_as_cpp.then_some(as_cpp);
            [Some(USUAL), as_cpp, Some(strict), Some(newest)]
                .into_iter()
                .flatten()
                .collect()
        }
        _ => {
            let cpp = |cpp, prelude| Dialect {
                cpp,
                prelude,
                ..USUAL
            };
            let more = cpp(USUAL.cpp, Some("-DGRIDMARK_MORE_HEADERS"));
            let older = cpp("-std=gnu++14", Some("-DGRIDMARK_FEWER_HEADERS"));
            let more = recipe.prelude.is_some().then_some(more);
            [
                Some(USUAL),
                more,
                Some(older),
                Some(cpp("-std=gnu++20", None)),
            ]
            .into_iter()
            .flatten()
            .collect()
        }
    };
    let plan = Plan {
        recipe,
        main,
        others: mains::companions(&shop.root, main, mains, files)?,
        header_folders: (files.iter().filter(|file| headers::is_header(file)))
            .map(|header| tree::folder_of(header))
            .collect(),
        stand_ins: headers::install(&shop.scratch, recipe)?,
        executable: shop.scratch.join("program"),
    };
    let built = shop.first_of(dialects, |shop, dialect| plan.attempt(shop, dialect))?;
    Ok(built.then(|| start(plan.executable, &name(recipe, main))))
}

struct Plan<'a> {
    recipe: &'a Recipe,
    main: &'a Path,
    /// Sources that the program may need, in one ring or more, from the nearest outward.
    others: Vec<Vec<PathBuf>>,
    header_folders: BTreeSet<&'a Path>,
    /// The flags that bring in the suite's stand-in headers.
    stand_ins: headers::Flags,
    executable: PathBuf,
}

impl Plan<'_> {
    /// The other sources go in a library, from which the linker takes only what is called for.
    /// So a spare or broken file that the program does not use costs nothing.
    fn attempt(&self, shop: &mut Workshop, dialect: Dialect) -> Result<bool, SubmissionError> {
        let main_object = shop.new_name(".o");
        if !self.compile(shop, dialect, self.main, &main_object)? {
            return Ok(false);
        }
        let mut linker = dialect.language(self.main);
        let mut inputs = vec![main_object];
        let mut link_errors = Vec::new();
        for ring in &self.others {
            let mut objects = Vec::new();
            for source in ring {
                let object = shop.new_name(".o");
                if self.compile(shop, dialect, source, &object)? {
                    linker = linker.max(dialect.language(source));
                    objects.push(object);
                }
            }
            if !objects.is_empty() {
                let (ar, library) = (shop.need(&["ar"])?, shop.new_name(".a"));
                let args = ["rcs".into(), library.clone()].into_iter().chain(objects);
                shop.run(&ar, args, Path::new(""))?;
                inputs.push(library);
            }
            let before = shop.log.len();
            if self.link(shop, linker, &inputs)? {
                return Ok(true);
            }
            link_errors = shop.log.split_off(before);
        }
        shop.log.extend(link_errors);
        Ok(false)
    }

    fn compile(
        &self,
        shop: &mut Workshop,
        dialect: Dialect,
        source: &Path,
        object: &Path,
    ) -> Result<bool, SubmissionError> {
        let language = dialect.language(source);
        let mut args: Vec<OsString> = FLAGS.map(Into::into).into();
        if language == Language::C {
            args.extend(
                ["-xc", dialect.c]
                    .into_iter()
                    .chain(LENIENT_C)
                    .map(Into::into),
            );
        } else {
            args.extend(["-xc++", dialect.cpp].map(Into::into));
            args.extend(dialect.prelude.map(Into::into));
            args.extend(self.stand_ins.cpp_only.iter().cloned());
        }
        args.extend(self.stand_ins.all.iter().cloned());
        let mut folders: Vec<_> = self.header_folders.iter().collect();
        folders.sort_by_key(|folder| tree::distance(tree::folder_of(source), folder));
        for folder in folders.into_iter().map(|folder| shop.root.join(folder)) {
            args.extend(["-iquote".into(), folder.clone().into()]);
            args.extend(["-idirafter".into(), folder.into()]);
        }
        args.extend(self.recipe.flags.iter().map(Into::into));
        // The whole path, so that no file's name is taken for a flag.
        let source = shop.root.join(source);
        args.extend(["-c".into(), source.into(), "-o".into(), object.into()]);
        let compiler = shop.need(language.tools())?;
        shop.run(&compiler, args, Path::new(""))
    }

    fn link(
        &self,
        shop: &mut Workshop,
        language: Language,
        inputs: &[PathBuf],
    ) -> Result<bool, SubmissionError> {
        let mut args: Vec<OsString> = vec!["-o".into(), self.executable.clone().into()];
        args.push("-Wl,--start-group".into());
        args.extend(inputs.iter().map(Into::into));
        args.extend(["-Wl,--end-group", "-pthread", "-lm"].map(Into::into));
        args.extend(self.recipe.flags.iter().map(Into::into));
        let linker = shop.need(language.tools())?;
        shop.run(&linker, args, Path::new(""))
    }
}

impl Dialect {
    fn language(self, source: &Path) -> Language {
        match Language::of(source) {
            Some(Language::C) => self.dot_c,
            _ => Language::Cpp,
        }
    }
}
