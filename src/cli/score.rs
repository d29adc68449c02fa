//! `mishear score`

use std::path::{Path, PathBuf};

use anyhow::Result;
use mishear::{Database, ImportOptions, Norm, Pairs, ReadOptions};

use super::database::lend;
use super::exit::Exit;
use super::options::{LanguageChoice, Reading};
use super::summary::report;

/// Make a run of clean/ASR pairs that you already have. Loads no model
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear score pairs.xlsx
  mishear score results.csv --text-column gold --asr-column whisper
  mishear score data/test/text --hyp decode/text --input-format kaldi")]
pub struct Args {
    /// A table with text and asr_text columns, or - for stdin. Several files, or a folder, are one set
    #[arg(required = true)]
    pairs: Vec<PathBuf>,
    /// A second file with the transcripts, paired with the references by id, or else line by line
    #[arg(long, value_name = "FILE")]
    hyp: Option<PathBuf>,
    /// The run's name [default: the file's stem]
    #[arg(long, value_name = "RUN")]
    name: Option<String>,
    /// Replace the run's pairs with these
    #[arg(long)]
    update: bool,
    #[command(flatten)]
    language: LanguageChoice,
    /// The normaliser of the stored scores: a version of standard, such as standard@1 [default: the run's own, or else the newest]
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
        let mut reading = ReadOptions::from(self.reading);
        reading.asr_column = self.asr_column;
        reading.hypotheses = self.hyp;
        let pairs = Pairs::read_all(&self.pairs, &reading)?;
        let mut options = ImportOptions::default();
        options.name = self.name;
        options.language = self.language.language;
        options.norm = self.norm;
        options.update = self.update;
        let import = async |database: &Database| {
            report(database, &database.import_pairs(pairs, &options).await?, "scored").await
        };
        lend(Database::open(db).await?, import).await
    }
}
