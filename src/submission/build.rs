//! Chooses how to build a staged submission, and tells a failed build from one that we cannot judge.

use std::path::{Path, PathBuf};

use super::languages::{self, Language};
use super::program::Start;
use super::workshop::{Made, Workshop};
use super::{
    Program, Provided, Staged, SubmissionError, Unjudged, custom, headers, mains, make, native,
    provide, tree,
};
use crate::sandbox::Sandbox;
use crate::suite::Recipe;
use crate::text::{self, Keep};

const LOG_LINES: usize = 200;

/// What came of a build. A log is what the tools said, escaped and cut to a readable length.
pub enum Build {
    Built {
        program: Box<Program>,
        log: String,
    },
    /// The submission is at fault.
    Failed {
        reason: String,
        log: String,
    },
    Unjudged(Unjudged),
}

impl Build {
    /// The program, or all that there is to say of why there is none.
    pub fn into_program(self) -> Result<Program, String> {
        match self {
            Self::Built { program, .. } => Ok(*program),
            Self::Failed { reason, log } => Err(format!("{reason}\n{log}")),
            Self::Unjudged(why) => Err(why.to_string()),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Builder<'a> {
    pub sandbox: &'a Sandbox,
    pub recipe: &'a Recipe,
    pub provided: &'a [Provided],
}

impl Builder<'_> {
    /// Builds the submission. `source` settles which of its programs is meant.
    pub fn build(&self, staged: Staged, source: Option<&Path>) -> Result<Build, SubmissionError> {
        match self.try_build(staged, source) {
            Err(SubmissionError::Unjudged(why)) => Ok(Build::Unjudged(why)),
            other => other,
        }
    }

    fn try_build(&self, staged: Staged, source: Option<&Path>) -> Result<Build, SubmissionError> {
        let seconds = self.recipe.cpu_seconds.map(|amount| amount.0);
        let mut shop = Workshop::new(self.sandbox, staged.scratch.path(), staged.root(), seconds);
        let wanted = provide::supply(&staged, self.provided)?;
        let start = match &staged.executable {
            Some(name) => Some(custom::ready_made(&mut shop, name)?),
            None => self.make(&mut shop, &staged, source)?,
        };
        if start.is_none() && shop.stopped.is_none() {
            provide::check_wanted(&shop, &wanted)?;
            make::check_tools(&shop)?;
            if self.recipe.headers.is_some() {
                headers::check_symbols(&text::decode(&shop.log))?;
            }
        }
        let log = tidy_log(&shop);
        let Workshop {
            root,
            mut access,
            stopped,
            scratch,
            ..
        } = shop;
        access.readable.push(scratch);
        let program = start.map(|start| Program {
            _scratch: staged.scratch,
            root,
            access,
            start,
        });
        let reason = stopped.unwrap_or("the build failed".to_owned());
        Ok(match program.map(Box::new) {
            Some(program) => Build::Built { program, log },
            None => Build::Failed { reason, log },
        })
    }

    fn make(&self, shop: &mut Workshop, staged: &Staged, source: Option<&Path>) -> Made {
        let (recipe, files) = (self.recipe, staged.files()?);
        if recipe.command.is_some() || recipe.run.is_some() {
            return custom::build(shop, recipe, &narrow(&files, source)?);
        }
        if files.iter().all(|file| Language::of(file).is_none()) {
            return Err(no_sources(staged, &files).into());
        }
        let candidates = narrow(&files, source)?;
        headers::mend_includes(&shop.root, &files, recipe)?;
        if recipe.headers.is_none()
            && let Some(makefile) = make::choose(&files, &candidates)?
        {
            return make::build(shop, recipe, makefile, &files);
        }
        let mains = mains::find(&shop.root, &files)?;
        let main = mains::choose(&mains, &candidates, recipe)?;
        let start: Option<Start> = match Language::of(main) {
            Some(Language::Rust) => languages::rust(shop, recipe, main)?,
            Some(Language::Java) => languages::java(shop, main, &files)?,
            Some(Language::Python) => languages::python(shop, main)?,
            // To GCC, a capital C means C++.
            _ if main.extension().is_some_and(|extension| extension == "C") => {
                let either = Recipe {
                    c_as_cpp: true,
                    ..recipe.clone()
                };
                native::build(shop, &either, main, &mains, &files)?
            }
            _ => native::build(shop, recipe, main, &mains, &files)?,
        };
        let home = tree::folder_of(main).to_owned();
        Ok(start.map(|start| Start { home, ..start }))
    }
}

/// The files that a choice of source leaves in the running.
fn narrow<'a>(files: &'a [PathBuf], source: Option<&Path>) -> Result<Vec<&'a Path>, Unjudged> {
    let all = || files.iter().map(PathBuf::as_path);
    let Some(source) = source else {
        return Ok(all().collect());
    };
    let source = source.strip_prefix(".").unwrap_or(source);
    let mut chosen: Vec<_> = all().filter(|file| file.starts_with(source)).collect();
    if chosen.is_empty() {
        chosen.extend(all().filter(|file| file.ancestors().any(|up| tree::ends_with(up, source))));
    }
    if chosen.is_empty() {
        let reason = format!("the submission has no {}", source.display());
        let remedy = format!("Choose among: {}.", tree::listed(all()));
        return Err(Unjudged::new(reason, remedy));
    }
    Ok(chosen)
}

fn no_sources(staged: &Staged, files: &[PathBuf]) -> Unjudged {
    let links = staged.links.iter().map(|(link, _)| link);
    let held = files.iter().chain(&staged.discarded).chain(links);
    let reason = match tree::listed(held.map(PathBuf::as_path)).as_str() {
        "" => "the submission is empty".to_owned(),
        held => format!("the submission has no source code, only {held}"),
    };
    let remedy = "Hand in C, C++, Rust, Java or Python sources: as files, a zip or a tar.gz. \
                  Links that lead outside are not followed, an executable must come alone, and a \
                  document is not code, whatever its name.";
    Unjudged::new(reason, remedy)
}

/// Drops the copy's temporary path, so that the log reads as it would at the student's desk.
fn tidy_log(shop: &Workshop) -> String {
    let mut log = text::decode(&shop.log);
    for folder in [&shop.root, &shop.scratch] {
        log = log.replace(&format!("{}/", folder.display()), "");
    }
    text::excerpt(log.as_bytes(), LOG_LINES, Keep::Start)
}
