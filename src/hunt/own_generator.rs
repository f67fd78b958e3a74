//! How a suite's own generator hands over an input, and how its validator is handed one.
//!
//! Standard input is a stream. The arguments and the files lie in the working folder.

use std::io;

use super::generator::Input;
use crate::run::{GradeError, Trusted, Workspace};
use crate::sandbox::{Observation, Status};
use crate::{text, tree};

/// One argument a line.
const ARGS: &str = "case.args";
const FILES: &str = "case.files";
const LARGEST_FILE: u64 = 256 << 20;

pub fn generate(
    generator: &Trusted,
    seed: u64,
    recipe: Option<&String>,
) -> Result<Input, GradeError> {
    let workspace = generator.workspace()?;
    let folder = workspace.folder().join(FILES);
    std::fs::create_dir(&folder)?;
    let args: Vec<_> = [seed.to_string()]
        .into_iter()
        .chain(recipe.cloned())
        .collect();
    let seen = generator.observe(&workspace, &args, &[])?;
    let failed = |why: &str| generator.failed(&seen, &format!("on seed {seed}{why}"));
    if seen.status != Status::Exited(0) {
        return Err(failed("").into());
    }
    let listed = match workspace.read(ARGS, LARGEST_FILE) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        listed => text::decode(&listed?),
    };
    if listed.contains('\0') {
        return Err(failed(&format!(", by writing a NUL in {ARGS}")).into());
    }
    let mut input = Input::new(listed.lines().map(str::to_owned).collect(), seen.stdout);
    for path in tree::files(&folder)? {
        let name = path.to_string_lossy().into_owned();
        let contents = workspace.read(&format!("{FILES}/{name}"), LARGEST_FILE)?;
        input.files.push((name, contents));
    }
    Ok(input)
}

/// The validator's run, if it refuses the input.
pub fn refusal(validator: &Trusted, input: &Input) -> Result<Option<Observation>, GradeError> {
    let workspace = validator.workspace()?;
    lay_out(&workspace, input)?;
    let seen = validator.observe(&workspace, &[], &input.stdin)?;
    // 42 is how Kattis's validators accept.
    Ok(Some(seen).filter(|seen| !matches!(seen.status, Status::Exited(0 | 42))))
}

fn lay_out(workspace: &Workspace, input: &Input) -> io::Result<()> {
    let listed: String = input.args.iter().flat_map(|arg| [arg, "\n"]).collect();
    workspace.write(ARGS, listed.as_bytes())?;
    std::fs::create_dir(workspace.folder().join(FILES))?;
    let mut files = input.files.iter();
    files.try_for_each(|(name, contents)| workspace.write(&format!("{FILES}/{name}"), contents))
}
