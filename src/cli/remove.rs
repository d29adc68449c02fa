//! `mishear remove`

use anyhow::Result;
use indicatif::HumanBytes;
use mishear::Database;
use mishear::report::counted;

use super::exit::Exit;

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
        let run = &self.run;
        if self.dry_run {
            let removal = database.plan_removal(run).await?;
            let (takes, clips) = (counted(removal.takes, "take"), counted(removal.audio_files, "audio file"));
            tracing::info!("removing the run {run:?} would delete {takes} and {clips}");
        } else {
            let removal = database.remove_run(run).await?;
            let (takes, bytes) = (counted(removal.takes, "take"), HumanBytes(removal.audio_bytes));
            tracing::info!("removed the run {run:?}: {takes} and {bytes} of audio");
        }
        Ok(Exit::Done)
    }
}
