//! The languages that are recognised, and the builds of those that need no linking by us.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::program::Start;
use super::workshop::{Made, Workshop};
use super::{SubmissionError, Unjudged, mains, native, tree};
use crate::shell;
use crate::suite::Recipe;
use crate::text;

/// Newer compilers refuse, by default, old C that courses still accept.
pub const LENIENT_C: [&str; 5] = [
    "-fcommon",
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-pointer-types",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    C,
    Cpp,
    Rust,
    Java,
    Python,
}

impl Language {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "c" => Some(Self::C),
            "cpp" | "cc" | "cxx" | "c++" => Some(Self::Cpp),
            "rs" => Some(Self::Rust),
            "java" => Some(Self::Java),
            "py" => Some(Self::Python),
            _ => None,
        }
    }

    /// Whether it builds to an executable, which is what a Makefile is asked for.
    pub fn is_native(self) -> bool {
        matches!(self, Self::C | Self::Cpp | Self::Rust)
    }

    /// The names that its compiler goes by, the most usual first.
    pub const fn tools(self) -> &'static [&'static str] {
        match self {
            Self::C => &["cc", "gcc", "clang"],
            Self::Cpp => &["c++", "g++", "clang++"],
            Self::Rust => &["rustc"],
            Self::Java => &["javac"],
            Self::Python => &["python3", "python"],
        }
    }
}

pub fn rust(shop: &mut Workshop, recipe: &Recipe, main: &Path) -> Made {
    let rustc = shop.need(Language::Rust.tools())?;
    shop.need(Language::C.tools())?;
    let (source, executable) = (shop.root.join(main), shop.scratch.join("program"));
    let built = shop.first_of(["--edition=2021", "--edition=2024"], |shop, edition| {
        let flags = [edition, "-O", "--crate-name=program", "-o"].map(Path::new);
        let args = flags.into_iter().chain([&*executable, &source]);
        shop.run(&rustc, args, Path::new(""))
    })?;
    Ok(built.then(|| native::start(executable, &native::name(recipe, main))))
}

pub fn python(shop: &mut Workshop, main: &Path) -> Made {
    let python = shop.need(Language::Python.tools())?;
    let script = shop.root.join(main);
    let check = [Path::new("-m"), Path::new("py_compile"), &script];
    check_modules(shop, &python, &script)?;
    // A set's order would otherwise change from run to run, and the score with it.
    shop.access.env.push(("PYTHONHASHSEED".into(), "0".into()));
    shop.access.env.push(("PYTHONUTF8".into(), "1".into()));
    Ok(shop.run(&python, check, Path::new(".."))?.then(|| Start {
        executable: python,
        args: vec![script.into()],
        typed: format!("python3 {}", shell::quote(&main.to_string_lossy())),
        ..Start::default()
    }))
}

/// A package that this machine lacks is like a missing compiler, and no fault of the program's.
fn check_modules(shop: &mut Workshop, python: &Path, script: &Path) -> Result<(), SubmissionError> {
    const PRINT_MISSING: &str = "import sys, importlib.util as util; sys.path[0] = sys.argv[1]; \
        print('missing:', *(name for name in sys.argv[2:] if not util.find_spec(name)))";
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?m)^(?:import (\w+)(?:[.,]| as |\s*(?:#|$))|from (\w+)[\w.]* import )";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let source = tree::read_text(script)?;
    let modules = IMPORT
        .captures_iter(&source)
        .map(|import| import.extract::<1>().1[0]);
    let folder = tree::folder_of(script).to_string_lossy();
    let args = ["-c", PRINT_MISSING, &folder].into_iter().chain(modules);
    shop.run(python, args, Path::new(".."))?;
    let said = text::decode(&std::mem::take(&mut shop.log));
    let Some(missing) = said.lines().find_map(|line| line.strip_prefix("missing: ")) else {
        return Ok(());
    };
    Err(Unjudged::new(
        format!("the program imports {missing}, which is neither installed nor handed in"),
        "Install it for python3, or hand in the whole folder.",
    )
    .into())
}

/// A heap that starts small and grows on need, whatever the machine's size, so that the memory
/// limit judges the program and not the collector.
const JVM: [&str; 7] = [
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-Xms32m",
    "-Xmn16m",
    "-Xmx4g",
    "-Xss64m",
    "-Dfile.encoding=UTF-8",
];

pub fn java(shop: &mut Workshop, main: &Path, files: &[PathBuf]) -> Made {
    let (javac, java) = (shop.need(Language::Java.tools())?, shop.need(&["java"])?);
    let code = mains::code_of(&tree::read_text(&shop.root.join(main))?);
    let stem = main.file_stem().unwrap_or_default().to_string_lossy();
    let names = JavaNames::read(&code, &stem);

    // javac insists that a file is named for its public class.
    let source = (shop.root.join(main)).with_file_name(format!("{}.java", names.public_class));
    if !source.exists() {
        fs::rename(shop.root.join(main), &source)?;
    }
    let is_companion =
        |file: &&PathBuf| Language::of(file) == Some(Language::Java) && *file != main;
    let companions = files
        .iter()
        .filter(is_companion)
        .map(|file| shop.root.join(file));
    let everything: Vec<_> = companions.chain([source.clone()]).collect();
    let top = source
        .ancestors()
        .nth(1 + names.package.matches('.').count());
    let top = top
        .filter(|top| top.starts_with(&shop.root))
        .unwrap_or(&shop.root)
        .to_owned();
    let classes = shop.scratch.join("classes");
    // Editors on Windows still save in a code page, and any bytes are valid Latin-1.
    let is_utf8 = |file| fs::read(file).is_ok_and(|bytes| str::from_utf8(&bytes).is_ok());
    let encoding = if everything.iter().all(is_utf8) {
        "UTF-8"
    } else {
        "ISO-8859-1"
    };
    let built = shop.first_of([vec![source], everything], |shop, sources| {
        let mut args: Vec<OsString> = ["-encoding", encoding, "-proc:none"].map(Into::into).into();
        args.extend([
            "-sourcepath".into(),
            top.clone().into(),
            "-d".into(),
            classes.clone().into(),
        ]);
        args.extend(sources.into_iter().map(Into::into));
        shop.run(&javac, args, Path::new(""))
    })?;

    let class = format!("{}{}", names.package, names.main_class);
    let mut args: Vec<OsString> = JVM.map(Into::into).into();
    args.extend(["-cp".into(), classes.into(), class.clone().into()]);
    Ok(built.then(|| Start {
        executable: java,
        args,
        typed: format!("java {}", shell::quote(&class)),
        ..Start::default()
    }))
}

struct JavaNames {
    /// Empty, or ends with a dot.
    package: String,
    public_class: String,
    main_class: String,
}

impl JavaNames {
    fn read(code: &str, file_stem: &str) -> Self {
        static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"\bpackage\s+(?<package>[\w.]+)|(?<public>\bpublic\s+)?(?:(?:final|abstract)\s+)*\b(?:class|enum|interface|record)\s+(?<class>\w+)|(?<main>\bvoid\s+main\s*\()|[{}]";
            Regex::new(pattern).expect("the pattern is valid")
        });
        let mut names = Self {
            package: String::new(),
            public_class: file_stem.to_owned(),
            main_class: file_stem.to_owned(),
        };
        let (mut depth, mut outer_class) = (0, file_stem);
        let mut classes_with_main = Vec::new();
        for found in DECLARATION.captures_iter(code) {
            depth += i64::from(&found[0] == "{") - i64::from(&found[0] == "}");
            if let Some(package) = found.name("package") {
                names.package = format!("{}.", package.as_str());
            } else if let Some(class) = found.name("class").filter(|_| depth == 0) {
                outer_class = class.as_str();
                if found.name("public").is_some() {
                    names.public_class = outer_class.to_owned();
                }
            } else if found.name("main").is_some() {
                classes_with_main.push(outer_class);
            }
        }
        classes_with_main.sort_by_key(|class| *class != names.public_class);
        names.main_class = classes_with_main.first().unwrap_or(&file_stem).to_string();
        names
    }
}
