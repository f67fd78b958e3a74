//! C and C++ with no Makefile. Courses differ in their compilers, so a program that fails in the
//! usual dialect is tried in the others.

mod plan;
mod read;

use std::ffi::OsString;
use std::path::Path;

pub use plan::{Compiled, LENIENT_C, Object, Plan, duplicate_symbol, usual_flags};
pub use read::read;

use crate::submission::build_dir::{BuildDir, Made};
use crate::submission::language::Language;
use crate::suite::Recipe;

/// One way to read the sources: the language of `.c` files, and for each language its standard
/// and any more flags.
#[derive(Clone, Copy)]
struct Dialect {
    dot_c: Language,
    c: [&'static str; 2],
    cpp: [&'static str; 2],
}

const USUAL: Dialect = Dialect {
    dot_c: Language::C,
    c: ["-std=gnu17", ""],
    cpp: ["-std=gnu++17", ""],
};

const ALL_AS_CPP: Dialect = Dialect {
    dot_c: Language::Cpp,
    ..USUAL
};

/// Strict C frees names such as `getline`, which the GNU headers take. In C23 `bool` needs no
/// header, though compilers before GCC 13 do not know that.
const OTHER_C: [[&str; 2]; 2] = [["-std=c11", ""], ["-std=gnu2x", C23_BOOL]];
pub const C23_BOOL: &str = "-include stdbool.h";

/// Starts every local variable at zero. It came with GCC 12 and Clang 16.
pub const ZERO_LOCALS: &str = "-ftrivial-auto-var-init=zero";

/// Brings in the headers that `<iostream>` and its kin include on macOS or Windows.
pub const IMPLIED_HEADERS: &str = "-include algorithm -include array -include climits \
    -include cmath -include cstdint -include cstring -include limits -include memory \
    -include stdexcept";

/// C++11 is the last that has `gets`.
const OTHER_CPP: [[&str; 2]; 5] = [
    ["-std=gnu++14", ""],
    ["-std=gnu++20", ""],
    ["-std=gnu++2b", ""],
    [USUAL.cpp[0], IMPLIED_HEADERS],
    ["-std=gnu++11", ""],
];

fn dialects(plan: &Plan, recipe: &Recipe) -> Vec<Dialect> {
    let mut dialects = vec![USUAL];
    if Language::of(&plan.main) == Some(Language::Cpp) {
        // `c++ *.c *.cpp` reads them all as C++, so they need no `extern "C"`.
        dialects.extend(plan.has_c_files().then_some(ALL_AS_CPP));
        dialects.extend(OTHER_CPP.map(|cpp| Dialect { cpp, ..USUAL }));
        return dialects;
    }
    // To GCC, a capital C means C++.
    if recipe.c_as_cpp || plan.main.extension() == Some("C".as_ref()) {
        dialects.insert(usize::from(!plan.looks_like_cpp), ALL_AS_CPP);
    }
    dialects.extend(OTHER_C.map(|c| Dialect { c, ..USUAL }));
    dialects
}

pub fn build(dir: &mut BuildDir, recipe: &Recipe, plan: &Plan) -> Made {
    // If every source compiled and the link failed, only another language for `.c` files can help.
    let mut all_compiled_as = None;
    dir.first_of(dialects(plan, recipe), |dir, dialect| {
        if all_compiled_as.replace(dialect.dot_c) == Some(dialect.dot_c) {
            return Ok(None);
        }
        plan.link(dir, &recipe.flags, |dir, source: &Path| {
            let (language, standard) = match Language::of(source) {
                Some(Language::C) if dialect.dot_c == Language::C => (Language::C, dialect.c),
                _ => (Language::Cpp, dialect.cpp),
            };
            let flags = (standard.iter().flat_map(|flags| flags.split_whitespace()))
                .chain(recipe.flags.iter().map(String::as_str));
            let flags: Vec<OsString> = flags.map(Into::into).collect();
            let object = plan.compile(dir, source, language, &flags)?;
            all_compiled_as = all_compiled_as.filter(|_| object.is_some());
            Ok(object)
        })
    })
}
