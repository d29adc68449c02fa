//! `mishear audit`

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use mishear::report::Figure;
use mishear::{AuditOptions, Database, Output};

use super::database::choose_run;
use super::exit::Exit;
use super::figures;
use super::options::{Counting, Filtering, Scoring, non_negative};
use super::printing::Printing;

/// Show how noisy a run is, where, and why
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear audit --by voice,condition --table by --format latex
  mishear audit --against cor-main --html audit.html --figures figures
  mishear audit --condition white:10 --figures figures
  mishear audit monday tuesday --fail-above 0.15")]
pub struct Args {
    /// Several give a row each and a total [default: the newest]
    #[arg(value_name = "RUN")]
    runs: Vec<String>,
    /// Break the figures down by voice, condition, severity, flags, text_column, speaker, a habit or any column of the corpus, or by several
    #[arg(long, value_name = "COLUMN,..")]
    by: Vec<String>,
    /// Set the severity table beside a published one
    #[arg(long, value_name = "PROFILE", value_parser = PossibleValuesParser::new(AuditOptions::profiles()))]
    against: Option<String>,
    /// Exit 4 if a run's corpus CER is above this, or if it has takes that failed or are still to make
    #[arg(long, value_name = "CER", value_parser = non_negative)]
    fail_above: Option<f64>,
    /// Let --fail-above judge a run by its scored takes alone
    #[arg(long, requires = "fail_above")]
    allow_partial: bool,
    /// Also write one page to read and share, with every take
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Put the audio into the page, at about 43 kB a second, in place of links to it
    #[arg(long, requires = "html")]
    embed_audio: bool,
    /// Also write each chart into this folder, as SVG and as PDF
    #[arg(long, value_name = "DIR")]
    figures: Option<PathBuf>,
    /// Let the page or a figure replace a file that mishear did not write
    #[arg(long)]
    force: bool,
    /// How many of the worst takes and the commonest confusions to list
    #[arg(long, value_name = "N", default_value_t = AuditOptions::default().top)]
    top: usize,
    /// The seed of the bootstrap
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    filtering: Filtering,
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
        options.filter = self.filtering.into();
        options.html = self.html;
        options.overwrite = self.force;
        options.embed_audio = self.embed_audio;
        options.scoring = self.scoring.into();
        options.unit = self.counting.unit;
        let folder = self.figures.map(|folder| Output::new(folder).overwrite(self.force));
        folder.iter().try_for_each(Output::check_folder)?;
        let (audit, page) = database.audit_with_page(&runs, &options).await?;
        let charts = if folder.is_some() { audit.to_figures()? } else { Vec::new() };
        folder.iter().try_for_each(|folder| Figure::check_all(&charts, folder.clone()))?;

        let printed = self.printing.print_before_files(|| audit.to_json(), || audit.to_report())?;
        if let Some(page) = page {
            page.save()?;
            tracing::info!("wrote {}", page.path().display());
        }
        if let Some(folder) = folder {
            figures::save(&charts, folder)?;
        }
        if let Some(limit) = self.fail_above
            && let Some(reason) = audit.gate(limit, self.allow_partial)
        {
            let is_partial = audit.gate(limit, true).is_none();
            let remedy = if is_partial { ". To judge only the scored ones, pass --allow-partial" } else { "" };
            tracing::error!("--fail-above: {reason}{remedy}");
            return Ok(Exit::Above);
        }
        printed.map(|()| Exit::Done)
    }
}
