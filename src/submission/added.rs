//! The instructor's files in a build: where they go, and when their `main` replaces the student's.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use regex::bytes::regex;

use super::language::{Language, is_code};
use super::paths;
use super::source::{Entry, Source, Sources, has_side_name};
use crate::suite::Recipe;
use crate::text;

/// Where the instructor's files were laid.
#[derive(Clone, Default)]
pub struct Added {
    /// The folder of the submission that stands for their top, if there are any.
    pub base: Option<PathBuf>,
    pub files: Vec<PathBuf>,
}

/// Lays the instructor's files over `files`, which are the student's.
pub fn lay_over(root: &Path, files: &[PathBuf], recipe: &Recipe) -> io::Result<Added> {
    let (base, mut added) = (base(files, recipe), Vec::new());
    for file in &recipe.added {
        let place = base.join(&file.name);
        // On the student's disk, `Main.c` and `main.c` may have been one file.

        for old in files.iter().filter(|old| paths::is_same(old, &place)) {
            fs::remove_file(root.join(old))?;
        }
        let path = root.join(&place);
        match is_code(&place) {
            true => paths::write(&path, &text::clean(&file.bytes))?,
            false => paths::write(&path, &file.bytes)?,
        }
        if file.executable {
            paths::make_executable(&path)?;
        }
        added.push(place);
    }
    Ok(Added {
        base: Some(base),
        files: added,
    })
}

/// Commands look for the files at the top of the project. Otherwise a file that the student also
/// has shows the place, and a flat set of files goes beside the sources.
fn base(files: &[PathBuf], recipe: &Recipe) -> PathBuf {
    let all = || files.iter().map(PathBuf::as_path);
    let project = paths::project_folder(all());
    if has_commands(recipe) {
        return project;
    }
    let is_work =
        |file: &&Path| is_code(file) && !has_side_name(&paths::relative(&project, file), &[]);
    let places = recipe.added.iter().flat_map(|added| {
        let name = Path::new(&added.name);
        let alike = all()
            .filter(is_work)
            .filter(move |file| paths::ends_with(file, name));
        alike.filter_map(|file| file.ancestors().nth(name.iter().count()))
    });
    if let Some(place) = places.min_by_key(|place| place.iter().count()) {
        return place.to_owned();
    }
    let mut sources = all()
        .filter(is_work)
        .filter(|file| Language::of(file).is_some())
        .peekable();
    let is_flat = recipe.added.iter().all(|file| !file.name.contains('/'));
    match is_flat && sources.peek().is_some() {
        true => paths::common_folder(sources),
        false => project.clone(),
    }
}

/// Whether the suite's own commands or shell lines take the place of our build.
pub fn has_commands(recipe: &Recipe) -> bool {
    recipe.builds_nothing || recipe.command.is_some() || recipe.run.is_some()
}

/// The added sources that the program should start from, in place of any of the student's.
pub fn mains<'a>(sources: &'a Sources, added: &[PathBuf]) -> Vec<&'a Source> {
    let (theirs, own): (Vec<_>, Vec<_>) = sources.iter().partition(|s| added.contains(&s.path));
    let is_main = |source: &&Source| {
        let alike = || {
            own.iter()
                .filter(|own| own.language.links_with(source.language))
        };
        let has_own_main = alike().any(|own| own.entry == Entry::Yes);
        let has_no_code = own.is_empty();
        if source.entry != Entry::Yes || (alike().next().is_none() && !has_no_code) {
            return false;
        }
        if source.is_test {
            return !has_own_main;
        }
        // In Java and Python, a course's library often has a main that shows it off.
        let is_library = || own.iter().any(|user| sources.reaches(user, &source.path));
        let calls_student = || alike().any(|own| sources.reaches(source, &own.path));
        let is_named_so = ["main", "driver"].contains(&&*paths::stem(&source.path).to_lowercase());
        source.language.is_native()
            || is_named_so
            || (!is_library() && (calls_student() || !has_own_main))
    };
    theirs.into_iter().filter(is_main).collect()
}

/// The student's C and C++ sources whose `main` would clash with the instructor's.
pub fn replaced_mains(sources: &Sources, added: &[PathBuf]) -> Vec<PathBuf> {
    let is_c_main = |source: &&Source| source.language.is_c_family() && source.entry == Entry::Yes;
    if added.is_empty() || !mains(sources, added).iter().any(is_c_main) {
        return Vec::new();
    }
    let own = sources
        .iter()
        .filter(|source| !added.contains(&source.path) && !source.is_test);
    own.filter(is_c_main)
        .map(|source| source.path.clone())
        .collect()
}

/// Gives each `main` a name that nothing calls, so that the rest of its file can be linked.
pub fn rename_mains(root: &Path, files: &[PathBuf]) -> io::Result<()> {
    let main = regex!(r"(?m-u)(^|\b(?:int|void|auto|signed|int32_t)\s+)main(\s*\()");
    for (index, file) in files.iter().enumerate() {
        let source = fs::read(root.join(file))?;
        let renamed = format!("${{1}}replaced_main_{index}${{2}}");
        fs::write(
            root.join(file),
            main.replace_all(&source, renamed.as_bytes()),
        )?;
    }
    Ok(())
}
