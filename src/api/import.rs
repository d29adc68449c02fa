//! Making a run of pairs that were made elsewhere.

use mishear_base::error::Result;
use mishear_corpus::Pairs;
use mishear_text::score::Norm;

use super::runs::RunSummary;
use crate::pipeline::pairs;
use crate::store::Database;

/// How to store pairs as a run.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The run's name. By default, the file's stem.
    pub name: Option<String>,
    /// The code of their [language](crate::extend::language). By default a new run has `zh`, and an earlier run its own.
    pub language: Option<String>,
    /// A version of the language's normaliser. By default a new run takes the newest, and an earlier run keeps its own.
    pub norm: Option<Norm>,
    /// Whether these may replace the other pairs that the run holds.
    pub update: bool,
}

impl Database {
    /// Scores the pairs and stores them as a run, all or none. Loads no model. A row that cannot
    /// be scored is stored as a failed take, so check [`RunSummary::failed`].
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let folder = tempfile::tempdir()?;
    /// # std::env::set_current_dir(&folder)?;
    /// # let database = mishear::Database::open("mishear.db").await?;
    /// let pairs = mishear::Pairs::from_texts("shops", [("前面是飲料店", "前面是飲料電")])?;
    /// let run = database.import_pairs(pairs, &mishear::ImportOptions::default()).await?;
    /// assert_eq!((run.takes, run.failed, run.score.errors), (1, 0, 1));
    /// # Ok(()) }
    /// ```
    pub async fn import_pairs(&self, pairs: Pairs, options: &ImportOptions) -> Result<RunSummary> {
        pairs::import(
            self,
            options.name.as_deref(),
            pairs.0,
            (options.language.as_deref(), options.norm),
            options.update,
        )
        .await
        .map(RunSummary::of_import)
    }
}
