//! `mishear audit`

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::builder::PossibleValuesParser;

use super::Exit;
use super::options::{Printing, Scoring, choose_run, non_negative};
use crate::Database;
use crate::audit::{Audit, Options, page};
use crate::report::rate;
use crate::tasks::cor::published::PROFILES;
use crate::util::files;

/// Show how noisy a run is, where, and why
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear audit --by voice --format latex
  mishear audit --against cor-main --html audit.html
  mishear audit monday tuesday --fail-above 0.15")]
pub struct Args {
    /// Several give a row each and a total [default: the newest]
    #[arg(value_name = "RUN")]
    runs: Vec<String>,
    /// Break the figures down by voice, condition, severity, flags, text_column or any column of the corpus
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// Set the severity table beside a published one
    #[arg(long, value_name = "PROFILE", value_parser = PossibleValuesParser::new(PROFILES.map(|profile| profile.name)))]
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
    /// How many of the worst takes and the commonest confusions to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// The seed of the bootstrap
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    scoring: Scoring,
}

impl Args {
    pub async fn run(self, database: &Database) -> Result<Exit> {
        self.html.iter().try_for_each(|path| require_replaceable(path))?;
        let mut runs = Vec::new();
        for (index, name) in self.runs.iter().enumerate() {
            ensure!(!self.runs[..index].contains(name), "the run {name:?} is named twice");
            runs.push(database.run(Some(name)).await?);
        }
        if runs.is_empty() {
            runs.push(choose_run(database, None).await?);
        }
        let (norm, thresholds) = (self.scoring.norm(&runs), self.scoring.thresholds);
        let against = PROFILES.into_iter().find(|profile| Some(profile.name) == self.against.as_deref());
        let audit = Audit::of(
            database,
            runs,
            Options { norm, thresholds, seed: self.seed, by: self.by, against, top: self.top },
        )
        .await?;
        if let Some(path) = &self.html {
            files::write_output(path, page::render(&audit, database, path, self.embed_audio).await?.as_bytes())?;
            tracing::info!("wrote {}", path.display());
        }
        let printed = self.printing.print(|| audit.to_json(), || audit.to_report());

        // The gate holds even if the reader of stdout has gone. A run with no takes does not pass it.
        let above = self
            .fail_above
            .and_then(|limit| Some((limit, audit.rates().find(|(_, cer)| cer.is_none_or(|cer| cer > limit))?)));
        if let Some((limit, (run, cer))) = above {
            tracing::error!("the corpus CER of {run:?} is {}, and --fail-above is {limit}", rate(cer));
            return Ok(Exit::Above);
        }
        printed.map(|()| Exit::Done)
    }
}

/// An earlier page is replaced without asking. No other file is.
fn require_replaceable(path: &Path) -> Result<()> {
    let mut start = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(500).read_to_end(&mut start));
    if read.is_ok_and(|length| length > 0) && !String::from_utf8_lossy(&start).contains(page::GENERATOR) {
        bail!("{} exists and is not an audit page; remove it, or name another file", path.display());
    }
    Ok(())
}
