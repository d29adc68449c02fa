//! `mishear export`

use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::builder::PossibleValuesParser;

use super::Exit;
use super::options::{Scoring, choose_run};
use crate::Database;
use crate::export::{self, FORMATS, Options};
use crate::files::{self, AtomicFile};

/// Write a run's pairs for other tools
#[derive(clap::Args)]
pub struct Args {
    /// [default: the newest]
    run: Option<String>,
    /// [default: what --out ends in, else jsonl]
    #[arg(long, value_parser = PossibleValuesParser::new(FORMATS.iter().map(|format| format.name)))]
    format: Option<String>,
    /// Write here, with the provenance beside it, and not to stdout
    #[arg(long, short, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Replace what --out names
    #[arg(long)]
    force: bool,
    /// Make CSV safe to open in Excel: mark it as UTF-8, and put ' before what looks like a formula
    #[arg(long)]
    spreadsheet: bool,
    #[command(flatten)]
    scoring: Scoring,
}

impl Args {
    pub async fn run(self, database: &Database) -> Result<Exit> {
        let run = choose_run(database, self.run.as_deref()).await?;
        let name = self.format.or_else(|| Some(self.out.as_ref()?.extension()?.to_str()?.to_lowercase()));
        let format = FORMATS.iter().find(|format| Some(format.name) == name.as_deref()).unwrap_or(&FORMATS[0]);
        let options = Options {
            format,
            norm: self.scoring.norm,
            thresholds: self.scoring.thresholds,
            spreadsheet: self.spreadsheet,
        };
        let counts = match &self.out {
            None => {
                export::write(database, &run, &options, &mut BufWriter::new(io::stdout()), Path::new("stdout")).await?
            }
            Some(path) if path.exists() && !self.force => {
                bail!("{} exists; pass --force to replace it", path.display())
            }
            Some(path) => {
                let mut file = AtomicFile::create(path)?;
                let counts = export::write(database, &run, &options, &mut file, path).await?;
                file.commit()?;
                let provenance = format!("{:#}\n", export::provenance(&run, &options, counts));
                files::write_atomically(&files::with_suffix(path, ".provenance.json"), provenance.as_bytes())?;
                tracing::info!("wrote {} takes to {}", counts.takes, path.display());
                counts
            }
        };
        if counts.failed + counts.pending > 0 {
            tracing::warn!("the export lacks {} failed and {} unfinished takes", counts.failed, counts.pending);
        }
        Ok(Exit::Done)
    }
}
