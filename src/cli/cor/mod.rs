//! `mishear cor`

mod eval;
mod generate;
mod solve;

use std::path::Path;

use anyhow::Result;

use super::options::{Scoring, choose_run};
use super::{Exit, reading, writing};
use crate::Database;
use crate::store::Subset;
use crate::tasks::cor::case::Cases;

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
            Self::Solve(args) => reading(db, async |database| args.run(database).await).await,
            Self::Eval(args) => writing(db, async |database| args.run(database).await).await,
        }
    }
}

/// Which takes are the questions.
#[derive(clap::Args)]
struct Questions {
    /// [default: the newest]
    run: Option<String>,
    /// Only the takes in this voice
    #[arg(long, value_name = "V")]
    voice: Option<String>,
    /// Only the takes under this condition
    #[arg(long, value_name = "C")]
    condition: Option<String>,
    /// Only the first N takes
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    scoring: Scoring,
}

impl Questions {
    async fn read(&self, database: &Database) -> Result<Cases> {
        let run = choose_run(database, self.run.as_deref()).await?;
        let subset = Subset { voice: self.voice.clone(), condition: self.condition.clone() };
        let mut cases = Cases::of(database, &run, self.scoring.norm([&run]), self.scoring.thresholds, &subset).await?;
        cases.list.truncate(self.limit.unwrap_or(usize::MAX));
        Ok(cases)
    }
}
