//! `mishear remove`

use anyhow::Result;
use indicatif::HumanBytes;

use super::Exit;
use crate::Database;
use crate::report::counted;

/// Delete a run, and the audio that no other run uses
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear remove trial --dry-run
  mishear remove trial")]
pub struct Args {
    /// Its name. There is no default
    run: String,
    /// Say what would go, and delete nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub async fn run(self, database: &Database) -> Result<Exit> {
        let run = database.run(Some(&self.run)).await?;
        let takes = counted(database.counts(&run).await?.takes, "take");
        if self.dry_run {
            let clips = counted(database.own_clips(&run).await?.len(), "audio file");
            tracing::info!("removing the run {:?} would delete {takes} and {clips}", run.name);
        } else {
            let bytes = HumanBytes(database.remove(&run).await?);
            tracing::info!("removed the run {:?}: {takes} and {bytes} of audio", run.name);
        }
        Ok(Exit::Done)
    }
}
