//! `mishear belief`

mod bearing;
mod eval;
mod generate;
mod observe;
mod options;
mod solve;
mod solving;

use std::path::Path;

use anyhow::Result;

use super::exit::Exit;

/// The Observe-to-Believe benchmark: where does another person think you are?
#[derive(clap::Subcommand)]
#[command(after_help = "\
Examples:
  mishear belief generate --out scenes
  mishear belief solve scenes/scenes.jsonl --explain
  mishear belief eval scenes/scenes.jsonl --ablations")]
pub enum Command {
    Generate(generate::Args),
    Bearing(bearing::Args),
    Observe(observe::Args),
    Solve(solve::Args),
    Eval(eval::Args),
}

impl Command {
    pub async fn run(self, db: &Path) -> Result<Exit> {
        match self {
            Self::Generate(args) => args.run(),
            Self::Bearing(args) => args.run(),
            Self::Observe(args) => args.run(db).await,
            Self::Solve(args) => args.run(db).await,
            Self::Eval(args) => args.run(db).await,
        }
    }
}
