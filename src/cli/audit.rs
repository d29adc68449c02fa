//! `mishear audit`

use anyhow::Result;

use super::options::{Scoring, choose_run};
use super::{Exit, terminal};
use crate::Database;
use crate::audit::Audit;

/// Show a run's CER and its severity table
#[derive(clap::Args)]
pub struct Args {
    /// [default: the newest]
    run: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scoring: Scoring,
}

impl Args {
    pub async fn run(self, database: &Database) -> Result<Exit> {
        let run = choose_run(database, self.run.as_deref()).await?;
        let audit = Audit::of(database, run, self.scoring.norm, self.scoring.thresholds).await?;
        if self.json { terminal::print_json(&audit.to_json()) } else { terminal::print(audit) }?;
        Ok(Exit::Done)
    }
}
