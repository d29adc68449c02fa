//! `mishear score`

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Exit;
use super::options::Reading;
use crate::pipeline::pairs;
use crate::report::rate;
use crate::store::TakeState;
use crate::{Corpus, Database, Norm, ReadOptions};

const FAILURES_SHOWN: u64 = 20;

/// Make a run of clean/ASR pairs that you already have. Loads no model
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear score pairs.xlsx
  mishear score results.csv --text-column gold --asr-column whisper")]
pub struct Args {
    /// A table with text and asr_text columns, or - for stdin
    pairs: PathBuf,
    /// The run's name [default: the file's stem]
    #[arg(long, value_name = "RUN")]
    name: Option<String>,
    /// Replace the run's pairs with these
    #[arg(long)]
    update: bool,
    /// The normaliser of the stored scores: standard@2 or standard@1 [default: the run's own, or else the newest]
    #[arg(long, value_name = "NAME")]
    norm: Option<Norm>,
    #[command(flatten)]
    reading: Reading,
    /// The column of transcripts [default: asr_text, pred_text, hypothesis, ...]
    #[arg(long, value_name = "COLUMN")]
    asr_column: Option<String>,
}

impl Args {
    pub async fn run(self, db: &Path) -> Result<Exit> {
        let corpus = Corpus::read_with(
            &self.pairs,
            &ReadOptions { transcript_column: Some(self.asr_column), ..self.reading.into() },
        )?;
        let name = self.name.unwrap_or_else(|| corpus.stem());
        let database = Database::open(db).await?;
        let exit = score(&database, &name, corpus, self.norm, self.update).await;
        database.close().await;
        exit
    }
}

async fn score(database: &Database, name: &str, corpus: Corpus, norm: Option<Norm>, update: bool) -> Result<Exit> {
    let run = pairs::import(database, name, corpus, norm, update).await?;
    let counts = database.counts(&run).await?;
    if counts.failed > 0 {
        let mut shown = 0..FAILURES_SHOWN;
        let list = |state| {
            if let TakeState::Failed(pair, failure) = state
                && shown.next().is_some()
            {
                tracing::warn!("row {:?} is not scored: {}", pair.id, failure.reason);
            }
            Ok(())
        };
        database.each_take(&run, list).await?;
    }
    let rest = if counts.failed > FAILURES_SHOWN { " (`mishear audit --json` lists them all)" } else { "" };
    tracing::info!(
        "run {name:?}: {} scored, {} not{rest}; corpus CER {}",
        counts.takes,
        counts.failed,
        rate(counts.score.cer())
    );
    Ok(if counts.failed == 0 { Exit::Done } else { Exit::SomeFailed })
}
