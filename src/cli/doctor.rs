//! `gridmark doctor`.

use super::{Exit, print};
use crate::report::layout::Page;
use crate::sandbox::{Isolation, Sandbox, Tool};

/// Say which compilers and isolation layers this machine offers
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gridmark doctor")]
pub struct Args {}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let row = |name: &str| {
            let path = Tool::find(name).map(|tool| tool.path.display().to_string());
            [name.to_owned(), path.unwrap_or("not found".to_owned())]
        };
        let mut page = Page::default();
        page.line("Tools");
        page.table(&["cc", "c++", "make", "rustc", "python3", "javac", "valgrind"].map(row));
        print(&page.finish())?;
        print(&format!(
            "Isolation: {}\n",
            Sandbox::new(Isolation::Required)?.layers().join(", ")
        ))?;
        Ok(Exit::Success)
    }
}
