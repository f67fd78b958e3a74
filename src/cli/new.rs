//! `gridmark new`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::suite_args::find_suite;
use super::{Exit, print};
use crate::suite::{Overrides, Suite};
use crate::{builtin, shell};

/// Start a suite: a small working one, or a copy of a built-in one
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gridmark new my-suite\n  gridmark new our-boggle --from boggle"
)]
pub struct Args {
    /// The folder to make; it must be new or empty
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The suite to copy; the copy keeps its generator and its reference
    #[arg(long, value_name = "SUITE")]
    from: Option<String>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let name = self.folder.display().to_string();
        let is_free = fs::read_dir(&self.folder)
            .map_or(!self.folder.exists(), |mut all| all.next().is_none());
        ensure!(
            is_free,
            "{name} is already in use; give a new or an empty folder"
        );
        let source = self
            .from
            .as_deref()
            .map_or(Ok(builtin::starter()), find_suite)?;
        for file in Suite::load(source, &Overrides::default())?.export()? {
            let (path, bytes) = file?;
            let path = self.folder.join(path);
            fs::create_dir_all(path.parent().unwrap_or(&self.folder))
                .and_then(|()| fs::write(&path, bytes))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        let here = if builtin::find(&name).is_some() {
            "./"
        } else {
            ""
        };
        let suite = shell::quote(&format!("{here}{name}"));
        let submission = match self.from {
            Some(_) => "SUBMISSION".to_owned(),
            None => format!("{suite}/submissions/sum.c"),
        };
        print(&format!(
            "Wrote a suite in {suite}; start with its suite.toml. Try:\n  \
             gridmark list {suite}\n  gridmark grade {suite} {submission}\n  gridmark audit {suite}\n"
        ))?;
        Ok(Exit::Success)
    }
}
