//! `mishear merge`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use mishear::report::counted;
use mishear::{Database, MergeOptions, Merged};

use super::database::lend;
use super::exit::Exit;

/// Join the shards of a run, with their audio, into --db. It can be repeated
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear merge shard-*.db --db all.db")]
pub struct Args {
    /// Their runs are joined by name
    #[arg(value_name = "DB", required = true)]
    shards: Vec<PathBuf>,
    /// Join takes that were made on different compute backends
    #[arg(long)]
    mix_backends: bool,
    /// Where a take has other transcripts in two databases, keep the one that is merged first
    #[arg(long)]
    keep_first: bool,
}

impl Args {
    pub async fn run(self, db: &Path) -> Result<Exit> {
        // Before --db is made, so that a misspelt name leaves no empty database.
        if let Some(path) = self.shards.iter().find(|path| !path.exists()) {
            bail!("there is no database {}", path.display());
        }
        let mut options = MergeOptions::default();
        (options.mix_backends, options.keep_first) = (self.mix_backends, self.keep_first);
        let merged =
            lend(Database::open(db).await?, async |database| Ok(database.merge(&self.shards, &options).await?));
        let whole: Vec<bool> = merged.await?.iter().map(report).collect();
        Ok(if whole.contains(&false) { Exit::SomeFailed } else { Exit::Done })
    }
}

/// Returns whether the run is whole.
fn report(merged: &Merged) -> bool {
    let Merged { run, takes, failed, pending, pending_rows: rows, pending_shards: shards, lost_audio, .. } = merged;
    tracing::info!("run {run:?}: {takes} done, {failed} failed, {pending} missing");
    if *pending > 0 {
        let shards =
            if shards.is_empty() { String::new() } else { format!(". Finish and merge --shard {}", shards.join(", ")) };
        tracing::warn!("the missing takes begin with the rows {rows:?}{shards}");
    }
    if *lost_audio > 0 {
        tracing::warn!(
            "the shards lacked {}, or held them damaged; the transcripts are merged",
            counted(*lost_audio, "audio file")
        );
    }
    failed + pending == 0 && *lost_audio == 0
}
