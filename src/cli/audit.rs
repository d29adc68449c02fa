//! `mishear audit`

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use mishear::report::rate;
use mishear::{AuditOptions, Database, ErrorUnit};

use super::database::choose_run;
use super::exit::Exit;
use super::figures;
use super::options::{Counting, Printing, Scoring, non_negative};

/// Show how noisy a run is, where, and why
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear audit --by voice,condition --table by --format latex
  mishear audit --against cor-main --html audit.html --figures figures
  mishear audit monday tuesday --fail-above 0.15")]
pub struct Args {
    /// Several give a row each and a total [default: the newest]
    #[arg(value_name = "RUN")]
    runs: Vec<String>,
    /// Break the figures down by voice, condition, severity, flags, text_column or any column of the corpus, or by several
    #[arg(long, value_name = "COLUMN,..")]
    by: Vec<String>,
    /// Set the severity table beside a published one
    #[arg(long, value_name = "PROFILE", value_parser = PossibleValuesParser::new(AuditOptions::profiles()))]
    against: Option<String>,
    /// Exit 4 if a run's corpus CER is above this
    #[arg(long, value_name = "CER", value_parser = non_negative)]
    fail_above: Option<f64>,
    /// Also write one page to read and share, with every take
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Put the audio into the page, at about 43 kB a second, in place of links to it
    #[arg(long, requires = "html")]
    embed_audio: bool,
    /// Also write each chart into this folder, as SVG and as PDF
    #[arg(long, value_name = "DIR")]
    figures: Option<PathBuf>,
    /// How many of the worst takes and the commonest confusions to list
    #[arg(long, value_name = "N", default_value_t = AuditOptions::default().top)]
    top: usize,
    /// The seed of the bootstrap
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    counting: Counting,
}

impl Args {
    pub async fn run(self, database: &Database) -> Result<Exit> {
        let runs = if self.runs.is_empty() { vec![choose_run(database, None).await?] } else { self.runs };
        let mut options = AuditOptions::default();
        options.by = (!self.by.is_empty()).then(|| self.by.join(","));
        options.against = self.against;
        options.top = self.top;
        options.seed = self.seed;
        options.html = self.html;
        options.embed_audio = self.embed_audio;
        options.scoring = self.scoring.into();
        options.unit = self.counting.unit;
        let audit = database.audit(&runs, &options).await?;
        if let Some(path) = &options.html {
            tracing::info!("wrote {}", path.display());
        }
        if let Some(folder) = &self.figures {
            figures::save(&audit.to_figures()?, folder)?;
        }
        let printed = self.printing.print(|| audit.to_json(), || audit.to_report());

        // The gate holds even if the reader of stdout has gone. A run with no takes does not pass it.
        let mut rates = audit.runs().map(|(run, figures)| (run, figures.corpus_cer.value));
        if let Some(limit) = self.fail_above
            && let Some((run, cer)) = rates.find(|(_, cer)| cer.is_none_or(|cer| cer > limit))
        {
            let name = if options.unit == ErrorUnit::Char { "CER" } else { "error rate" };
            tracing::error!("the corpus {name} of {run:?} is {}, and --fail-above is {limit}", rate(cer));
            return Ok(Exit::Above);
        }
        printed.map(|()| Exit::Done)
    }
}
