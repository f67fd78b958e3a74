//! Java: compiles the classes that belong with the chosen `main`, wherever their files lie.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use regex::regex;

use crate::sandbox::Limits;
use crate::shell;
use crate::submission::build_dir::{BuildDir, Made};
use crate::submission::error::SubmissionError;
use crate::submission::language::Language;
use crate::submission::paths;
use crate::submission::source::{self, Entry, Source, Sources, has_any};
use crate::submission::start::{Runtime, Start};

pub fn read(path: &Path, text: &str) -> Source {
    let code = source::without_comments(text);
    let (words, outline) = (source::words(&code), Outline::read(&code));
    let has_main = outline.main_class.is_some() || outline.has_bare_main;
    let reads_input = code.contains("System.in")
        || regex!(r"\bargs\s*[.\[]\s*[^\]\s]").is_match(&code)
        || has_any(
            &words,
            "Scanner BufferedReader FileReader Files StdIn console",
        );
    Source {
        path: path.to_owned(),
        language: Language::Java,
        entry: if has_main { Entry::Yes } else { Entry::No },
        is_test: !reads_input && has_any(&words, "junit testng"),
        reads_input,
        prints: code.contains("System.out"),
        defines: outline.classes.into_iter().collect(),
        uses: words.iter().map(|&word| word.to_owned()).collect(),
    }
}

/// What a file declares.
#[derive(Default)]
struct Outline {
    package: Option<String>,
    /// The outermost classes.
    classes: Vec<String>,
    public_class: Option<String>,
    /// As the JVM names it, such as `Outer$Inner`.
    main_class: Option<String>,
    /// Whether `main` stands outside any class, which Java 25 allows.
    has_bare_main: bool,
}

impl Outline {
    fn read(code: &str) -> Self {
        let marks = regex!(
            r"\bpackage\s+(?<package>[^\s;]+)|(?<public>\bpublic\s+)?(?:(?:final|abstract|sealed)\s+)*\b(?:class|enum|interface|record)\s+(?<class>\w+)\s*(?:[<({]|extends|implements|permits)|(?<main>\bvoid\s+main\s*\()|[{}]"
        );
        let mut outline = Self::default();
        // For each open brace, the class that it opens, if any.
        let mut scopes: Vec<Option<&str>> = Vec::new();
        let mut declared = None;
        for mark in marks.captures_iter(code) {
            if let Some(package) = mark.name("package") {
                outline.package = Some(package.as_str().to_owned());
            } else if let Some(class) = mark.name("class").map(|class| class.as_str()) {
                declared = Some(class);
                if scopes.is_empty() {
                    outline.classes.push(class.to_owned());
                    if mark.name("public").is_some() {
                        outline.public_class = Some(class.to_owned());
                    }
                }
            } else if mark.name("main").is_some() {
                let classes: Vec<_> = scopes.iter().flatten().copied().collect();
                let class = Some(classes.join("$")).filter(|class| !class.is_empty());
                outline.has_bare_main |= class.is_none();
                if outline.main_class.is_none() || class == outline.public_class {
                    outline.main_class = class;
                }
            }
            if mark[0].ends_with('{') {
                scopes.push(declared.take());
            } else if &mark[0] == "}" {
                scopes.pop();
            }
        }
        outline
    }
}

#[derive(Clone, Debug)]
pub struct Plan {
    /// The file with `main`, and then those that it uses.
    needed: Vec<PathBuf>,
    /// Other classes of the same source tree, which it may load by name.
    spare: Vec<PathBuf>,
    /// Libraries, and the folders where resources are looked for.
    class_path: Vec<PathBuf>,
}

impl Plan {
    pub fn new(
        root: &Path,
        main: &Source,
        sources: &Sources,
        files: &[PathBuf],
    ) -> io::Result<Self> {
        let reached = sources.reached_from(main);
        let needed: Vec<_> = reached.iter().map(|source| source.path.clone()).collect();
        let package = outline_of(&root.join(&main.path))?.package;
        let package: PathBuf = package.iter().flat_map(|name| name.split('.')).collect();
        let home = paths::folder_of(&main.path);
        let depth = if home.ends_with(&package) {
            package.iter().count()
        } else {
            0
        };
        let top = home.ancestors().nth(depth).unwrap_or(home);
        let spare = sources.iter().filter(|source| {
            let is_part =
                source.entry == Entry::No && !source.is_test && !source.defines.is_empty();
            source.language == Language::Java && is_part && source.path.starts_with(top)
        });
        let spare = spare.map(|source| source.path.clone());
        let jars = files.iter().filter(|file| {
            paths::has_extension(file, &["jar"]) && paths::starts_with(&root.join(file), b"PK")
        });
        let resources = (files.iter().flat_map(|file| file.ancestors()))
            .find(|folder| folder.ends_with("resources") && !folder.ends_with("test/resources"));
        Ok(Self {
            spare: spare.filter(|path| !needed.contains(path)).collect(),
            needed,
            class_path: (jars.map(PathBuf::as_path).chain([top]).chain(resources))
                .map(Path::to_owned)
                .collect(),
        })
    }
}

fn outline_of(file: &Path) -> io::Result<Outline> {
    Ok(Outline::read(&source::without_comments(&paths::read_text(
        file,
    )?)))
}

/// Options that keep a JVM small and quick to start, whatever the machine's size.
const SMALL_JVM: [&str; 4] = [
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:CompressedClassSpaceSize=64m",
    "-XX:ReservedCodeCacheSize=64m",
];

/// The options that hold a JVM to a run's limits. It collects garbage only as its heap fills, so
/// the heap ends where the memory limit does, less what the JVM itself takes.
pub fn jvm_options(limits: &Limits, scratch: &Path) -> Vec<OsString> {
    const OWN_MIB: u64 = 56;
    let heap = (limits.memory_kib >> 10).saturating_sub(OWN_MIB).max(8);
    // The JVM's frames are larger than C's, and it refuses a stack of over 1 GiB.
    let stack = (limits.stack_kib >> 10).clamp(64, 1024);
    let sizes = [
        format!("-Xmx{heap}m"),
        format!("-Xms{}m", heap.min(32)),
        format!("-Xmn{}m", (heap / 4).min(16)),
        format!("-Xss{stack}m"),
        format!("-Djava.io.tmpdir={}", scratch.display()),
    ];
    let fixed = ["-XX:-OmitStackTraceInFastThrow", "-Dfile.encoding=UTF-8"];
    let fixed = SMALL_JVM.into_iter().chain(fixed).map(Into::into);
    fixed.chain(sizes.map(Into::into)).collect()
}

pub fn build(dir: &mut BuildDir, plan: &Plan) -> Made {
    let (javac, java) = (dir.need(Language::Java.tools())?, dir.need(&["java"])?);
    let main = dir.root.join(&plan.needed[0]);
    let outline = outline_of(&main)?;
    let prepare_all = |files: &[PathBuf]| -> io::Result<Vec<_>> {
        let files = files.iter().map(|file| dir.root.join(file));
        files.map(|file| prepare(&file, file == main)).collect()
    };
    let (spare, needed) = (prepare_all(&plan.spare)?, prepare_all(&plan.needed)?);

    let classes = dir.scratch.join("classes");
    let mut class_path = OsString::from(&classes);
    for entry in &plan.class_path {
        class_path.push(":");
        class_path.push(dir.root.join(entry));
    }
    let compile = |dir: &mut BuildDir, sources: &[PathBuf]| -> Result<bool, SubmissionError> {
        let own = SMALL_JVM
            .iter()
            .chain(&["-XX:TieredStopAtLevel=1", "-Xmx1g"]);
        let mut args: Vec<OsString> = own.map(|option| format!("-J{option}").into()).collect();
        args.extend(["-encoding", "UTF-8", "-proc:none", "-cp"].map(Into::into));
        args.extend([class_path.clone(), "-d".into(), classes.clone().into()]);
        args.extend(sources.iter().map(Into::into));
        dir.run(&javac, args, Path::new(""))
    };
    // A spare class that does not compile costs nothing, and its errors are not shown.
    if spare.is_empty() || !compile(dir, &[&needed[..], &spare].concat())? {
        dir.log.clear();
        if !compile(dir, &needed)? {
            return Ok(None);
        }
    }
    let bare = outline.has_bare_main.then(|| paths::stem(&main));
    let Some(class) = outline.main_class.or(bare) else {
        dir.stopped = Some("no class has a main method".to_owned());
        return Ok(None);
    };
    let class = outline
        .package
        .map_or(class.clone(), |package| format!("{package}.{class}"));
    Ok(Some(Start {
        executable: java,
        typed: format!("java {}", shell::quote(&class)),
        args: vec!["-cp".into(), class_path, class.into()],
        runtime: Runtime::Jvm,
    }))
}

/// Saves a source as javac wants it: in UTF-8, and named for its public class. Returns its path.
fn prepare(file: &Path, may_overwrite: bool) -> io::Result<PathBuf> {
    let bytes = fs::read(file)?;
    if str::from_utf8(&bytes).is_err() {
        // Editors on Windows still save in a code page.
        fs::write(file, &*encoding_rs::WINDOWS_1252.decode(&bytes).0)?;
    }
    let name = outline_of(file)?.public_class.unwrap_or(paths::stem(file));
    let proper = file.with_file_name(format!("{name}.java"));
    if proper.exists() && !may_overwrite {
        return Ok(file.to_owned());
    }
    fs::rename(file, &proper)?;
    Ok(proper)
}
