//! Merging and removing runs.

use std::path::Path;

use mishear_base::error::Result;

use crate::pipeline::merge::{self, MergeOptions, Merged};
use crate::store::Database;

/// What goes with a run.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Removal {
    /// Its takes that have a transcript.
    pub takes: u64,
    /// The audio files that no other run uses.
    pub audio_files: usize,
    /// Their size.
    pub audio_bytes: u64,
}

impl Database {
    /// Adds the runs in these database files, with their audio. Runs of one name are joined, and
    /// must have the same corpus, settings and transcripts. It can be repeated.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let folder = tempfile::tempdir()?;
    /// # std::env::set_current_dir(&folder)?;
    /// # let database = mishear::Database::open("mishear.db").await?;
    /// # let pairs = [("前面是飲料店", "前面是飲料電"), ("右邊是銀行", "右邊是銀行")];
    /// # database.import_pairs(mishear::Pairs::from_texts("shops", pairs)?, &Default::default()).await?;
    /// database.close().await;
    /// let all = mishear::Database::open("all.db").await?;
    /// let merged = all.merge(&["mishear.db"], &mishear::MergeOptions::default()).await?;
    /// assert_eq!((merged[0].takes, merged[0].pending), (2, 0));
    /// # Ok(()) }
    /// ```
    pub async fn merge(&self, shards: &[impl AsRef<Path>], options: &MergeOptions) -> Result<Vec<Merged>> {
        merge::merge(self, shards.iter().map(|path| path.as_ref().to_owned()).collect(), options).await
    }

    /// Deletes a run, and the audio and replies that no other run uses. None of its text stays in the file. Refused while any run is being made.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let folder = tempfile::tempdir()?;
    /// # std::env::set_current_dir(&folder)?;
    /// # let database = mishear::Database::open("mishear.db").await?;
    /// # let pairs = [("前面是飲料店", "前面是飲料電"), ("右邊是銀行", "右邊是銀行")];
    /// # database.import_pairs(mishear::Pairs::from_texts("shops", pairs)?, &Default::default()).await?;
    /// assert_eq!(database.remove_run("shops").await?.takes, 2);
    /// assert!(database.runs().await?.is_empty());
    /// # Ok(()) }
    /// ```
    pub async fn remove_run(&self, run: &str) -> Result<Removal> {
        let removal = self.plan_removal(run).await?;
        Ok(Removal { audio_bytes: self.delete_run(&self.run(Some(run)).await?).await?, ..removal })
    }

    /// What [`remove_run`](Self::remove_run) would delete.
    pub async fn plan_removal(&self, run: &str) -> Result<Removal> {
        let (run, audio_store) = (self.run(Some(run)).await?, self.audio_store());
        let (takes, clips) = (self.counts(&run).await?.takes, self.own_clips(&run).await?);
        let files = clips.iter().filter_map(|clip| audio_store.clip_path(clip).metadata().ok());
        Ok(Removal { takes, audio_files: clips.len(), audio_bytes: files.map(|file| file.len()).sum() })
    }
}
