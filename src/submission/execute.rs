//! Carries out a [`BuildPlan`].

use std::path::PathBuf;

use super::build_dir::{BuildDir, Made};
use super::language::Language;
use super::languages::{c, java, python, rust};
use super::plan::{BuildPlan, Method};
use super::start::Start;
use super::{added, command, includes, make, paths, visual_cpp};
use crate::suite::Recipe;

/// `files` are those in the copy. It may be given a copy of files that it has already adjusted.
pub fn execute(dir: &mut BuildDir, plan: &BuildPlan, recipe: &Recipe, files: &[PathBuf]) -> Made {
    for tool in &recipe.tools {
        dir.need(&[tool])?;
    }
    let is_script = |name| !paths::is_machine_code(&dir.root.join(name));
    let may_run_python = match &plan.method {
        Method::Executable(name) => is_script(name),
        Method::Python(_) | Method::Nothing | Method::Command(_) => true,
        _ => false,
    };
    if may_run_python {
        python::prepare(dir)?;
    }
    // LeakSanitizer needs to trace the program, which only some tiers of the sandbox allow.
    let may_have_sanitizers = recipe
        .flags
        .iter()
        .any(|flag| flag.starts_with("-fsanitize"))
        || !matches!(
            plan.method,
            Method::C(_) | Method::VisualCpp(_) | Method::Java(_) | Method::Python(_)
        );
    if may_have_sanitizers {
        dir.access.set("ASAN_OPTIONS", "detect_leaks=0");
    }
    if !matches!(plan.method, Method::Executable(_) | Method::Nothing) {
        includes::fix_spelling(&dir.root, files)?;
    }
    let is_our_link = matches!(plan.method, Method::C(_) | Method::VisualCpp(_));
    if is_our_link {
        added::rename_mains(&dir.root, &plan.replaced_mains)?;
    }
    let start = run_method(dir, plan, recipe, files)?;
    // Commands that are not ours may make a program of each main, and then neither is touched.
    let clashes = || c::duplicate_symbol(&dir.log_text()).is_some_and(|symbol| symbol == "main");
    if start.is_none()
        && !is_our_link
        && !plan.replaced_mains.is_empty()
        && clashes()
        && !paths::has_links(&dir.root)
    {
        added::rename_mains(&dir.root, &plan.replaced_mains)?;
        dir.log.clear();
        return run_method(dir, plan, recipe, files);
    }
    Ok(start)
}

fn run_method(dir: &mut BuildDir, plan: &BuildPlan, recipe: &Recipe, files: &[PathBuf]) -> Made {
    match &plan.method {
        Method::Nothing => {
            // The cases' lines may call the compiler or the interpreter of any of its sources.
            let languages = Language::ALL.into_iter().filter(|&language| {
                files
                    .iter()
                    .any(|file| Language::of(file) == Some(language))
            });
            languages.for_each(|language| _ = dir.need(language.tools()));
            Ok(Some(Start::default()))
        }
        Method::Executable(name) => command::ready_made(dir, name).map(Some),
        Method::Command(plan) => command::build(dir, recipe, plan),
        Method::Make(plan) => make::build(dir, recipe, plan, files),
        Method::C(plan) => c::build(dir, recipe, plan),
        Method::VisualCpp(plan) => visual_cpp::build(dir, recipe, plan, files),
        Method::Rust(plan) => rust::build(dir, plan),
        Method::Java(plan) => java::build(dir, plan),
        Method::Python(plan) => python::build(dir, plan),
    }
}
