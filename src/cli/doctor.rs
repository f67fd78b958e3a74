//! `gridmark doctor`.

use super::{Exit, print};
use crate::report::layout::Page;
use crate::sandbox::{Isolation, Layer, Sandbox, SandboxError, Tool};
use crate::submission::Language;

/// What each tool is for, and the names that it goes by.
const TOOLS: [(&str, &[&str]); 7] = [
    ("C", Language::C.tools()),
    ("C++", Language::Cpp.tools()),
    ("Makefiles", &["make"]),
    ("Rust", Language::Rust.tools()),
    ("Python", Language::Python.tools()),
    ("Java", Language::Java.tools()),
    ("Memory checks", &["valgrind"]),
];

/// Say which compilers and isolation layers this machine offers
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gridmark doctor")]
pub struct Args {}

impl Args {
    /// Fails, after the tables, if grading would: a missing tool matters only to some submissions.
    pub fn run(self) -> anyhow::Result<Exit> {
        let (sandbox, unprotected) = match Sandbox::new(Isolation::Required) {
            Err(error @ SandboxError::Unprotected(_)) => {
                (Sandbox::new(Isolation::Off)?, Some(error))
            }
            sandbox => (sandbox?, None),
        };
        let active = sandbox.layers();
        let mut page = Page::default();
        page.line("Tools");
        page.table(&TOOLS.map(tool_row));
        page.gap();
        page.line("Isolation");
        page.table(&Layer::ALL.map(|layer| {
            let is_on = active.iter().any(|name| name == layer.name());
            [
                layer.name(),
                if is_on { "on" } else { "off" },
                layer.purpose(),
            ]
            .map(String::from)
        }));
        print(&page.finish())?;
        unprotected.map_or(Ok(Exit::Success), |error| Err(error.into()))
    }
}

fn tool_row((purpose, names): (&str, &[&str])) -> [String; 2] {
    let place = match names.iter().find_map(|name| Tool::find(name)) {
        Some(tool) => crate::text::escape(tool.path.as_os_str().as_encoded_bytes()),
        None => format!("not found: {}", names.join(", ")),
    };
    [purpose.to_owned(), place]
}
