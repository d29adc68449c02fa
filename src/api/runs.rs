//! Listing runs.

use mishear_base::error::Result;
use mishear_text::score::Score;
use serde_json::Value;

use crate::run::RunSettings;
use crate::store::{Counts, Database, Imported, Run};

/// A stored run, and how far it has come.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RunSummary {
    /// What the other calls know it by.
    pub name: String,
    /// When it was begun, in UTC.
    pub created_at: String,
    /// All that decides its results.
    pub settings: RunSettings,
    /// Whom its takes are by: the voices that spoke, and those that its recordings' or pairs' file names.
    pub voices: Vec<String>,
    /// The conditions of its takes. Imported pairs have those that their file names.
    pub conditions: Vec<String>,
    /// Its takes that have a transcript.
    pub takes: u64,
    /// Those of them that were spoken so badly that they are not in [`score`](Self::score).
    pub misspoken: u64,
    /// Its takes that failed.
    pub failed: u64,
    /// Those that were not tried.
    pub pending: u64,
    /// The sum of its scores, whose CER is the corpus CER.
    pub score: Score,
    /// The record of how it was made, as an export writes it.
    pub provenance: Value,
}

impl Database {
    /// The runs, oldest first.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let folder = tempfile::tempdir()?;
    /// # std::env::set_current_dir(&folder)?;
    /// # let database = mishear::Database::open("mishear.db").await?;
    /// # let pairs = [("前面是飲料店", "前面是飲料電"), ("右邊是銀行", "右邊是銀行")];
    /// # database.import_pairs(mishear::Pairs::from_texts("shops", pairs)?, &Default::default()).await?;
    /// let runs = database.runs().await?;
    /// assert_eq!((runs[0].name.as_str(), runs[0].takes, runs[0].score.errors), ("shops", 2, 1));
    /// # Ok(()) }
    /// ```
    pub async fn runs(&self) -> Result<Vec<RunSummary>> {
        let snapshot = self.snapshot().await?;
        let work = async {
            let mut summaries = Vec::new();
            for run in snapshot.stored_runs().await? {
                summaries.push(RunSummary::new(snapshot.counts(&run).await?, snapshot.with_details(run).await?));
            }
            Ok(summaries)
        };
        let summaries = work.await;
        snapshot.closing(summaries).await
    }

    /// The name of the run that was begun last. Having none is an error.
    pub async fn newest_run(&self) -> Result<String> {
        Ok(self.run(None).await?.name)
    }
}

impl RunSummary {
    fn new(Counts { takes, misspoken, failed, pending, score }: Counts, run: Run) -> Self {
        let (voices, conditions) = (run.speakers(), run.conditions_heard());
        let (provenance, Run { name, created_at, settings, .. }) = (run.provenance(), run);
        Self { name, created_at, settings, voices, conditions, takes, misspoken, failed, pending, score, provenance }
    }

    /// Logs a warning if a few takes that loop or are empty drive its CER.
    pub(super) fn of_import(Imported { run, counts, flagged }: Imported) -> Self {
        flagged.log(counts.takes, counts.score, run.settings.norm.unit());
        Self::new(counts, run)
    }
}
