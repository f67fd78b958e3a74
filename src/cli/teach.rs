//! `gridmark teach`.

use super::Exit;

/// Answer a program's prompts yourself, and save the answers as rules
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        anyhow::bail!("teach is not available yet")
    }
}
