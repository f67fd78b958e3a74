//! Builds with the submission's own Makefile.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::languages::{LENIENT_C, Language};
use super::program::Start;
use super::workshop::{Made, Workshop, missing_tool};
use super::{Unjudged, mains, native, tree};
use crate::sandbox::Tool;
use crate::suite::Recipe;
use crate::text;

/// What newer compilers say of C that older ones built, and the score must not depend on which.
const NEWLY_REFUSED: [&str; 4] = [
    "multiple definition of",
    "[-Wimplicit-",
    "[-Wint-conversion]",
    "[-Wincompatible-pointer-types]",
];

pub fn is_makefile(path: &Path) -> bool {
    ["makefile", "gnumakefile", "makefile.txt"].contains(&tree::lower_name(path).as_str())
}

/// The topmost Makefile among the candidates that has something to compile. Others are for a report,
/// say, or to run a script.
pub fn choose<'a>(
    files: &[PathBuf],
    candidates: &[&'a Path],
) -> Result<Option<&'a Path>, Unjudged> {
    let has_sources = |makefile: &Path| {
        let mut sources = files
            .iter()
            .filter(|file| Language::of(file).is_some_and(Language::is_native));
        sources.any(|source| source.starts_with(tree::folder_of(makefile)))
    };
    let mut makefiles = candidates.to_vec();
    makefiles.retain(|file| is_makefile(file) && has_sources(file));
    let top = makefiles.iter().map(|file| file.components().count()).min();
    makefiles.retain(|file| Some(file.components().count()) == top);
    makefiles.dedup_by_key(|file| tree::folder_of(file));
    match makefiles[..] {
        [] | [_] => Ok(makefiles.pop()),
        _ => Err(mains::several(&makefiles)),
    }
}

pub fn build(shop: &mut Workshop, recipe: &Recipe, makefile: &Path, files: &[PathBuf]) -> Made {
    let make = shop.need(&["make"])?;
    let languages: BTreeSet<_> = files.iter().filter_map(|file| Language::of(file)).collect();
    for language in languages {
        let tools = language.tools();
        if matches!(language, Language::C | Language::Cpp) {
            shop.need(tools)?;
        }
        tools.iter().for_each(|tool| _ = shop.allow(tool));
    }
    let home = tree::folder_of(makefile);
    let folder = shop.root.join(home);
    let target = recipe.program.as_deref();
    let rules = tree::read_text(&shop.root.join(makefile))?;
    add_spellings(&folder, &rules, target)?;
    if let Some(stale) = target
        .map(|name| folder.join(name))
        .filter(|path| path.is_file())
    {
        fs::remove_file(stale)?;
    }
    let before = tree::files(&folder)?;

    let mut args = vec![
        OsString::from("-f"),
        makefile.file_name().unwrap_or_default().into(),
    ];
    args.extend(target.map(Into::into));
    let mut made = shop.run(&make, &args, home)?;
    let mut by_first_rule = target.is_none();
    // A Makefile may call the program something else; then its first rule makes it.
    let unknown = |name| shop.said(&format!("No rule to make target '{name}'.  Stop"));
    if !made && target.is_some_and(unknown) {
        shop.log.clear();
        args.pop();
        by_first_rule = true;
        made = shop.run(&make, &args, home)?;
    }
    if !made && NEWLY_REFUSED.iter().any(|words| shop.said(words)) {
        let log = std::mem::take(&mut shop.log);
        args.extend(["-B".into(), format!("CC=cc {}", LENIENT_C.join(" ")).into()]);
        made = shop.run(&make, &args, home)?;
        shop.log = log;
    }
    if !made {
        return Ok(None);
    }

    // We read what was made from outside the sandbox, so a link must not lead us elsewhere.
    if folder.canonicalize().ok() != shop.root.canonicalize().ok().map(|root| root.join(home)) {
        shop.stopped = Some("the build moved its own folder".to_owned());
        return Ok(None);
    }
    let mut new = tree::files(&folder).unwrap_or_default();
    new.retain(|file| !before.contains(file) && tree::is_executable(&folder.join(file)));
    let named = target
        .map(Path::new)
        .filter(|name| tree::is_executable(&folder.join(name)));
    let alike = |file: &&PathBuf| target.is_some_and(|name| tree::ends_with(file, name.as_ref()));
    let program = match (
        named.or(new.iter().find(alike).map(PathBuf::as_path)),
        &new[..],
    ) {
        (Some(program), _) => program,
        (None, [only]) => only,
        (None, []) if by_first_rule && count_rules(&rules) > 1 => {
            let reason = "the Makefile's first rule succeeds, but makes no executable";
            let remedy = "Put the program's rule first, or name its source with --source.";
            return Err(Unjudged::new(reason, remedy).into());
        }
        (None, []) => {
            let name = target.unwrap_or("file");
            shop.stopped = Some(format!("make succeeded, but made no executable {name}"));
            return Ok(None);
        }
        (None, _) => {
            let made = tree::listed(new.iter().map(PathBuf::as_path));
            let reason = format!("make made several programs: {made}");
            let remedy = "Name the source to grade with --source, or `program` in suite.toml.";
            return Err(Unjudged::new(reason, remedy).into());
        }
    };
    let executable = folder.join(program);
    Ok(Some(Start {
        native: tree::magic(&executable).is_ok_and(|magic| magic.starts_with(b"\x7fELF")),
        home: home.to_owned(),
        ..native::start(executable, &program.to_string_lossy())
    }))
}

fn count_rules(makefile: &str) -> usize {
    let is_rule = |line: &&str| {
        !line.starts_with(['\t', '#', '.']) && line.contains(':') && !line.contains('=')
    };
    makefile.lines().filter(is_rule).count()
}

/// Gives a source each spelling that the Makefile uses, as a disk that ignores case would.
fn add_spellings(folder: &Path, rules: &str, target: Option<&str>) -> io::Result<()> {
    let words = rules.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
    let words: BTreeSet<_> = words.collect();
    for file in tree::files(folder)? {
        let (Some(stem), Some(extension)) = (file.file_stem(), file.extension()) else {
            continue;
        };
        let stem = stem.to_string_lossy();
        let is_code = Language::of(&file).is_some() || super::headers::is_header(&file);
        let named = |word: &str| rules.contains(&format!("{word}.{}", extension.display()));
        // With a wildcard, a second copy would be compiled too.
        let uses_wildcard = named("*");
        if !is_code || named(&stem) || uses_wildcard {
            continue;
        }
        for word in words.iter().filter(|word| word.eq_ignore_ascii_case(&stem)) {
            let alias = folder.join(file.with_file_name(word).with_extension(extension));
            let is_implied = rules.contains(&format!("{word}.o")) || target == Some(word);
            if (named(word) || is_implied) && !alias.exists() {
                fs::copy(folder.join(&file), alias)?;
            }
        }
    }
    Ok(())
}

/// A build that calls a compiler which this machine lacks has not failed on its merits.
pub fn check_tools(shop: &Workshop) -> Result<(), Unjudged> {
    static NOT_FOUND: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?m)^(?:make(?:\[\d+\])?|/bin/sh: (?:line )?\d+): (\S+): (?:No such file or directory|(?:[Cc]ommand )?not found)$";
        Regex::new(pattern).expect("the pattern is valid")
    });
    static TOOL: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?:^|/|-)(?:gcc|g\+\+|cc|c\+\+|c[89]9|clang(?:\+\+)?|cmake|rustc|cargo|javac|python\d?|flex|bison)(?:-?[\d.]+)?$";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let log = text::decode(&shop.log);
    let commands = NOT_FOUND
        .captures_iter(&log)
        .map(|found| found.extract::<1>().1[0]);
    match commands.into_iter().find(|command| TOOL.is_match(command)) {
        Some(tool) if Tool::find(tool).is_some() => Err(Unjudged::new(
            format!("the build calls {tool}, which is installed where a submission cannot reach"),
            "List it in `tools`, under [build] in suite.toml.",
        )),
        Some(tool) => Err(missing_tool(tool)),
        None => Ok(()),
    }
}
