//! Options that several commands share.

use anyhow::Result;

use crate::score::Thresholds;
use crate::store::Run;
use crate::{Database, Norm, ReadOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Reading the file")]
pub struct Reading {
    /// The column of clean text [default: text, sentence, original_text, ...]
    #[arg(long, value_name = "COLUMN")]
    text_column: Option<String>,
    /// The column of ids [default: id, sample_id, ...]
    #[arg(long, value_name = "COLUMN")]
    id_column: Option<String>,
    /// The file's encoding, where it cannot be told: big5, gb18030, utf-16le, ...
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
}

impl From<Reading> for ReadOptions {
    fn from(Reading { text_column, id_column, encoding }: Reading) -> Self {
        Self { text_column, id_column, encoding, ..Self::default() }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Scoring")]
pub struct Scoring {
    /// The normaliser: strict, surface or standard
    #[arg(long, value_name = "NAME", default_value = "standard")]
    pub norm: Norm,
    /// The upper edges of minor, moderate and major
    #[arg(long, value_name = "A,B,C", default_value = "0.10,0.25,0.50")]
    pub thresholds: Thresholds,
}

/// The run of this name, or the newest, which is then named on stderr.
pub async fn choose_run(database: &Database, name: Option<&str>) -> Result<Run> {
    let run = database.run(name).await?;
    if name.is_none() {
        tracing::info!("using the newest run, {:?}", run.name);
    }
    Ok(run)
}
