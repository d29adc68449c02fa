//! `mishear runs`

use std::path::Path;

use anyhow::Result;
use mishear::report::{Table, rate};
use mishear::{ErrorUnit, Origin, RunSummary};
use serde_json::{Value, json};

use super::database::with_existing;
use super::exit::Exit;
use super::terminal;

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
        let runs = if db.exists() {
            with_existing(db, async |database| Ok(database.runs().await?)).await?
        } else {
            Vec::new()
        };
        match (self.json, runs.is_empty()) {
            (true, _) => terminal::print_json(&runs.iter().map(to_json).collect())?,
            (false, true) => tracing::info!("there are no runs in {} yet", db.display()),
            (false, false) => terminal::print(to_table(runs))?,
        }
        Ok(Exit::Done)
    }
}

pub fn to_json(run: &RunSummary) -> Value {
    json!({
        "run": run.name, "voices": run.voices, "conditions": run.conditions, "takes": run.takes, "misspoken": run.misspoken, "failed": run.failed, "pending": run.pending,
        "corpus_cer": run.score.cer(), "simulated": run.settings.source == Some(Origin::Simulated), "provenance": run.provenance,
    })
}

fn to_table(runs: Vec<RunSummary>) -> Table {
    let usual = runs.first().map_or(ErrorUnit::Char, |run| run.settings.norm.unit());
    let header = format!(">{}", usual.rate());
    let mut table =
        Table::new(["run", "created", ">takes", ">failed", ">pending", &header, "norm", "voices", "conditions"]);
    for RunSummary {
        name, created_at, settings, voices, conditions, takes, misspoken, failed, pending, score, ..
    } in runs
    {
        let [takes, failed, pending] = [takes, failed, pending].map(|count| count.to_string());
        let conditions = match (settings.source, settings.conditions.len()) {
            (Some(Origin::Simulated), repeats @ 2..) => format!("simulated:1 to simulated:{repeats}"),
            _ => listed(&conditions),
        };
        let cer = rate(score.cer());
        let cer = match settings.norm.unit() {
            unit if unit == usual => cer,
            unit => format!("{cer} {}", unit.rate()),
        };
        let cer = if misspoken == 0 { cer } else { format!("{cer} without {misspoken} misspoken") };
        let norm = settings.norm.to_string();
        let voices = listed(&voices);
        table.row([name, created_at, takes, failed, pending, cer, norm, voices, conditions]);
    }
    table
}

/// A corpus of recordings may name thousands of speakers.
fn listed(names: &[String]) -> String {
    const MOST: usize = 12;
    if names.len() <= MOST { names.join(",") } else { format!("{} and {} more", names[0], names.len() - 1) }
}
