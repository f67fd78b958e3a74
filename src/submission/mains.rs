//! Finds the programs in a submission, chooses the one that is meant, and lists what it may need.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::languages::Language;
use super::{Unjudged, headers, tree};
use crate::suite::Recipe;

/// Words in the name of a file that only tries the real program out.
const SIDE_WORDS: [&str; 6] = ["check", "checker", "gen", "generate", "generator", "setup"];
const SIDE_PREFIXES: [&str; 2] = ["test", "bench"];

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// A source with its comments and literals blanked out.
pub fn code_of(source: &str) -> String {
    static NOT_CODE: LazyLock<Regex> =
        LazyLock::new(|| regex(r#"(?s)/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"#));
    NOT_CODE.replace_all(source, " ").into_owned()
}

/// The sources that a program starts from.
pub fn find(root: &Path, files: &[PathBuf]) -> io::Result<Vec<PathBuf>> {
    static MAIN: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?m)(?:^|\b(?:int|void|fn|auto|signed|int32_t)\s+)main\s*\("));
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| regex(r"(?m)^\s*(?:from|import)\s+(.+)"));
    let (mut mains, mut scripts, mut imported) = (Vec::new(), Vec::new(), Vec::new());
    let top = tree::common_folder(files.iter().map(PathBuf::as_path));
    for file in files {
        let Some(language) = Language::of(file) else {
            continue;
        };
        let source = tree::read_text(&root.join(file))?;
        if language == Language::Python {
            scripts.push(file.clone());
            // A unit test imports the very program that we are looking for.
            let is_test = is_side_program(file.strip_prefix(&top).unwrap_or(file), &[]);
            for import in IMPORT.captures_iter(&source).filter(|_| !is_test) {
                let words = import[1]
                    .split([' ', ',', '.'])
                    .map(|word| format!("{word}.py"));
                imported.extend(words.filter(|word| !file.ends_with(word)));
            }
        } else if MAIN.is_match(&code_of(&source)) {
            mains.push(file.clone());
        }
    }
    imported.push("__init__.py".to_owned());
    scripts.retain(|script| !imported.iter().any(|name| script.ends_with(name)));
    mains.extend(scripts);
    Ok(mains)
}

/// Chooses by name. With no `main` at all, the compiler is left to say so.
pub fn choose<'a>(
    mains: &[PathBuf],
    candidates: &[&'a Path],
    recipe: &Recipe,
) -> Result<&'a Path, Unjudged> {
    let mut left = candidates.to_vec();
    left.retain(|file| Language::of(file).is_some());
    let top = tree::common_folder(left.iter().copied());
    let has_word = |file: &Path, word: &str| {
        let own_part = file.strip_prefix(&top).unwrap_or(file);
        (own_part.to_string_lossy().to_lowercase()).contains(&word.to_lowercase())
    };
    let is_named = |file: &Path, name: &str| {
        file.file_stem()
            .is_some_and(|stem| stem.eq_ignore_ascii_case(name))
    };
    if !prefer(&mut left, |file| mains.iter().any(|main| main == file)) {
        left.truncate(1);
    }
    prefer(&mut left, |file| {
        !is_side_program(file.strip_prefix(&top).unwrap_or(file), &recipe.main)
    });
    prefer(&mut left, |file| {
        recipe.program.iter().any(|name| is_named(file, name))
    });
    prefer(&mut left, |file| {
        Language::of(file) != Some(Language::Python)
    });
    prefer(&mut left, |file| {
        !recipe.not_main.iter().any(|word| has_word(file, word))
    });
    for word in &recipe.main {
        prefer(&mut left, |file| has_word(file, word));
    }
    // In C, a file named main is as likely to be a draft as any other.
    prefer(&mut left, |file| {
        Language::of(file) > Some(Language::Cpp)
            && (is_named(file, "main") || is_named(file, "__main__"))
    });
    match left[..] {
        [only] => Ok(only),
        [] => Err(Unjudged::new(
            "the chosen source holds no code",
            "Choose another.",
        )),
        _ => Err(several(&left)),
    }
}

/// Goes by whole words, so `latest.c` is no test. A word that the suite asks for does not count.
fn is_side_program(path: &Path, asked_for: &[String]) -> bool {
    static WORD: LazyLock<Regex> = LazyLock::new(|| regex("[A-Z]?[a-z]+|[A-Z]+"));
    let path = path.to_string_lossy();
    let words = WORD
        .find_iter(&path)
        .map(|word| word.as_str().to_lowercase());
    words
        .filter(|word| !asked_for.iter().any(|asked| word.starts_with(asked)))
        .any(|word| {
            SIDE_WORDS.contains(&&*word) || SIDE_PREFIXES.iter().any(|side| word.starts_with(side))
        })
}

/// Keeps the files that pass a test, unless none does.
fn prefer(files: &mut Vec<&Path>, test: impl Fn(&Path) -> bool) -> bool {
    let any = files.iter().any(|file| test(file));
    files.retain(|file| !any || test(file));
    any
}

pub fn several(candidates: &[&Path]) -> Unjudged {
    let names = tree::listed(candidates.iter().copied());
    Unjudged::new(
        format!("the submission has more than one candidate program: {names}"),
        "Choose one with --source, or with `source` in the student's override.",
    )
}

/// The C and C++ sources that `main` may need, in rings: those in its own folder, then shared
/// ones, then those that lie with another program. There is always a first ring.
pub fn companions(
    root: &Path,
    main: &Path,
    mains: &[PathBuf],
    files: &[PathBuf],
) -> io::Result<Vec<Vec<PathBuf>>> {
    let is_native =
        |file: &&PathBuf| matches!(Language::of(file), Some(Language::C | Language::Cpp));
    let included = headers::quoted_includes(&tree::read_text(&root.join(main))?);
    let home = tree::folder_of(main);
    let mut rings = vec![Vec::new(); 3];
    for file in files.iter().filter(is_native) {
        if file == main || mains.contains(file) || included.iter().any(|name| file.ends_with(name))
        {
            continue;
        }
        let lies_with = |other: &PathBuf| {
            let theirs = tree::folder_of(other);
            file.starts_with(theirs) && !home.starts_with(theirs)
        };
        let ring = if mains.iter().any(lies_with) {
            2
        } else {
            usize::from(!file.starts_with(home))
        };
        rings[ring].push(file.clone());
    }
    for ring in &mut rings {
        ring.sort_by_key(|file| tree::distance(home, file));
    }
    rings.retain(|ring| !ring.is_empty());
    rings.resize(rings.len().max(1), Vec::new());
    Ok(rings)
}
