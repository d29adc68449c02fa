//! `mishear merge`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Exit;
use crate::Database;
use crate::pipeline::merge::{Merged, merge};
use crate::report::counted;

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
}

impl Args {
    pub async fn run(self, db: &Path) -> Result<Exit> {
        let (mut sources, mut seen) = (Vec::new(), Vec::from_iter(db.canonicalize()));
        for path in &self.shards {
            Database::require_existing(path)?;
            // `merge *.db` names the result too, from the second time on.
            if !seen.contains(&path.canonicalize()?) {
                seen.push(path.canonicalize()?);
                sources.push(path.as_path());
            }
        }
        ensure!(!sources.is_empty(), "{} cannot be merged into itself; name the result with --db", db.display());
        let merged = merge(db, &sources, self.mix_backends).await;
        let whole: Vec<bool> = merged?.iter().map(report).collect();
        Ok(if whole.contains(&false) { Exit::SomeFailed } else { Exit::Done })
    }
}

/// Returns whether the run is whole.
fn report(Merged { run, takes, failed, pending, rows, shards, lost_clips }: &Merged) -> bool {
    tracing::info!("run {run:?}: {takes} done, {failed} failed, {pending} missing");
    if *pending > 0 {
        let shards =
            if shards.is_empty() { String::new() } else { format!(". Finish and merge --shard {}", shards.join(", ")) };
        tracing::warn!("the missing takes begin with the rows {rows:?}{shards}");
    }
    if *lost_clips > 0 {
        tracing::warn!(
            "the shards lacked {}, or held them damaged; the transcripts are merged",
            counted(*lost_clips, "audio file")
        );
    }
    failed + pending == 0 && *lost_clips == 0
}
