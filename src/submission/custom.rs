//! Programs that we do not recognise: a suite's own commands, and executables.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::program::Start;
use super::workshop::{Made, Workshop};
use super::{SubmissionError, Unjudged, native, tree};
use crate::suite::Recipe;

/// Words that begin a shell command without naming a tool.
const SHELL_WORDS: [&str; 9] = [
    "cd", "for", "if", "while", "set", "export", "exec", "exit", "case",
];

pub fn ready_made(shop: &mut Workshop, name: &Path) -> Result<Start, SubmissionError> {
    let executable = shop.root.join(name);
    let native = !tree::magic(&executable)?.starts_with(b"#!");
    if !native {
        let script = tree::read_text(&executable)?;
        let mut words = script[2..]
            .lines()
            .next()
            .unwrap_or_default()
            .split_whitespace();
        if let Some(interpreter) =
            words.find(|word| !word.ends_with("/env") && !word.starts_with('-'))
        {
            shop.need(&[interpreter])?;
        }
    }
    let start = native::start(executable, &name.to_string_lossy());
    Ok(Start { native, ..start })
}

pub fn build(shop: &mut Workshop, recipe: &Recipe, files: &[&Path]) -> Made {
    if files.is_empty() {
        return Err(Unjudged::new("the submission is empty", "Hand in the sources.").into());
    }
    for tool in &recipe.tools {
        shop.need(&[tool])?;
    }
    let home = tree::common_folder(files.iter().copied());
    let folder = shop.root.join(&home);
    // The name of a submission of one file, which students spell as they like.
    let file = match files {
        [only] => only.file_name().unwrap_or_default().to_string_lossy(),
        _ => "".into(),
    };
    let mut commands = recipe.command.iter().chain(&recipe.run);
    if file.is_empty() && commands.any(|command| command.contains("{file}")) {
        let held = tree::listed(files.iter().copied());
        let reason = format!("the suite takes one file, but the submission has {held}");
        return Err(Unjudged::new(reason, "Name the one to grade with --source.").into());
    }

    if let Some(command) = &recipe.command {
        let first = command.split_whitespace().next().unwrap_or_default();
        if !first.contains(['/', '=', '(', '{']) && !SHELL_WORDS.contains(&first) {
            shop.need(&[first])?;
        }
        // The names reach the shell as values, never as part of the command.
        let script = command
            .replace("{file}", "\"$1\"")
            .replace("{dir}", "\"$PWD\"");
        let args = ["-c", &script, "sh", &format!("./{file}")];
        if !shop.run(Path::new("/bin/sh"), args, &home)? {
            return Ok(None);
        }
    }

    let by_name = || format!("./{}", recipe.program.as_deref().unwrap_or_default());
    let typed = recipe.run.clone().unwrap_or_else(by_name);
    let words = shlex::split(&typed).unwrap_or_default();
    // Cases run in a folder of their own, so a word that names a built file gets its whole path.
    let resolve = |word: &String| -> OsString {
        let word = word
            .replace("{dir}", &folder.to_string_lossy())
            .replace("{file}", &file);
        let path = folder.join(&word);
        if path.is_file() {
            path.into()
        } else {
            word.into()
        }
    };
    let Some((first, rest)) = words.split_first() else {
        let reason = format!("the suite's run command, {typed}, cannot be split into words");
        return Err(Unjudged::new(reason, "Mend `run` in suite.toml.").into());
    };
    let mut executable = PathBuf::from(resolve(first));
    if !first.contains(['/', '{']) && !executable.is_absolute() {
        executable = shop.need(&[first])?;
    } else if !executable.is_absolute() || !tree::is_executable(&executable) {
        shop.stopped = Some(format!("the build made no executable {first}"));
        return Ok(None);
    }
    Ok(Some(Start {
        executable,
        args: rest.iter().map(resolve).collect(),
        typed: typed
            .replace("{dir}", ".")
            .replace("{file}", &crate::shell::quote(&file)),
        home,
        native: rest.is_empty() && recipe.command.is_some(),
    }))
}
