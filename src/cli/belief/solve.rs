//! `mishear belief solve`

use std::path::Path;

use anyhow::Result;

use super::options::print;
use super::solving::Solving;
use crate::cli::exit::Exit;

/// Stage II: print where the other person believes the wearer to be, as JSON Lines
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear belief solve evidence.jsonl --explain
  mishear belief solve evidence.jsonl --solver llm --base-url http://localhost:8080/v1 --model mine")]
pub struct Args {
    /// Also print each answer's pathway, angle and evidence
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    solving: Solving,
}

impl Args {
    pub async fn run(self, db: &Path) -> Result<Exit> {
        let (clips, mut options) = self.solving.read()?;
        options.explain = self.explain;
        print(&self.solving.solve(db, &clips, &options).await?)
    }
}
