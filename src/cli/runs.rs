//! `mishear runs`

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::{Exit, reading, terminal};
use crate::report::{Table, rate};

/// List the runs in the database, oldest first
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear runs
  mishear runs --json --db other.db")]
pub struct Args {
    /// Print JSON, with each run's provenance
    #[arg(long)]
    json: bool,
}

impl Args {
    pub async fn run(self, db: &Path) -> Result<Exit> {
        let mut table =
            Table::new(["run", "created", ">takes", ">failed", ">pending", ">CER", "norm", "voices", "conditions"]);
        let mut list = Vec::new();
        let gather = async |database: &crate::Database| {
            for run in database.runs().await? {
                let counts = database.counts(&run).await?;
                let (takes, failed, pending, cer) = (counts.takes, counts.failed, counts.pending, counts.score.cer());
                list.push(json!({
                    "run": run.name, "takes": takes, "failed": failed, "pending": pending, "corpus_cer": cer,
                    "provenance": run.provenance(),
                }));
                let (voices, conditions) = (run.voices().join(","), run.conditions().join(","));
                let norm = run.settings.norm.to_string();
                table.row([
                    run.name,
                    run.created_at,
                    takes.to_string(),
                    failed.to_string(),
                    pending.to_string(),
                    rate(cer),
                    norm,
                    voices,
                    conditions,
                ]);
            }
            Ok(())
        };
        if db.exists() {
            reading(db, gather).await?;
        }
        match (self.json, list.is_empty()) {
            (true, _) => terminal::print_json(&list.into())?,
            (false, true) => tracing::info!("there are no runs in {} yet", db.display()),
            (false, false) => terminal::print(table)?,
        }
        Ok(Exit::Done)
    }
}
