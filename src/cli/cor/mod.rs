//! `mishear cor`

mod eval;
mod generate;
mod questions;
mod solve;

use std::path::Path;

use anyhow::Result;

use super::database::with_existing;
use super::exit::Exit;

/// The COR orientation benchmark: generate one in its style, solve it, evaluate a model on it
#[derive(clap::Subcommand)]
#[command(after_help = "\
Examples:
  mishear cor generate --out cor
  mishear run cor/test.jsonl
  mishear cor solve test")]
pub enum Command {
    Generate(generate::Args),
    Solve(solve::Args),
    Eval(eval::Args),
}

impl Command {
    pub async fn run(self, db: &Path) -> Result<Exit> {
        match self {
            Self::Generate(args) => args.run(),
            Self::Solve(args) => with_existing(db, async |database| args.run(database).await).await,
            Self::Eval(args) => with_existing(db, async |database| args.run(database).await).await,
        }
    }
}
