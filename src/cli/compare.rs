//! `mishear compare`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use mishear::report::Figure;
use mishear::{CompareOptions, Database, Output};

use super::exit::Exit;
use super::figures;
use super::options::{Counting, Scoring};
use super::printing::Printing;

/// Compare two runs, paired by id, and see how alike their errors are
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear compare base small
  mishear compare both both --voice zf_xiaoyi,zm_yunxi
  mishear compare calls news --unpaired
  mishear compare recordings everyday --figures figures

`mishear audit FIRST SECOND --html FILE` writes a page that sets the two side by side.")]
pub struct Args {
    first: String,
    /// Differences are this run's figures less the first's
    second: String,
    /// One voice for both runs, or one for each
    #[arg(long, value_name = "V[,V]", value_delimiter = ',')]
    voice: Vec<String>,
    /// One condition for both runs, or one for each
    #[arg(long, value_name = "C[,C]", value_delimiter = ',')]
    condition: Vec<String>,
    /// Pair no takes, so that the runs may have different texts
    #[arg(long)]
    unpaired: bool,
    /// Also write charts of the two side by side into this folder, as SVG and as PDF
    #[arg(long, value_name = "DIR")]
    figures: Option<PathBuf>,
    /// Let a figure replace a file that mishear did not write
    #[arg(long, requires = "figures")]
    force: bool,
    /// How many of the takes that moved most, and of the shared confusions, to list
    #[arg(long, value_name = "N", default_value_t = CompareOptions::default().top)]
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
        ensure!(self.voice.len() <= 2, "--voice takes one voice for both runs, or one for each");
        ensure!(self.condition.len() <= 2, "--condition takes one condition for both runs, or one for each");
        let for_each_run = |names: &[String]| Some([names.first()?.clone(), names.last()?.clone()]);
        let mut options = CompareOptions::default();
        options.voices = for_each_run(&self.voice);
        options.conditions = for_each_run(&self.condition);
        options.unpaired = self.unpaired;
        options.top = self.top;
        options.seed = self.seed;
        options.scoring = self.scoring.into();
        options.unit = self.counting.unit;
        let folder = self.figures.map(|folder| Output::new(folder).overwrite(self.force));
        folder.iter().try_for_each(Output::check_folder)?;
        let comparison = database.compare(&self.first, &self.second, &options).await?;
        let charts = if folder.is_some() { comparison.to_figures()? } else { Vec::new() };
        folder.iter().try_for_each(|folder| Figure::check_all(&charts, folder.clone()))?;
        let printed = self.printing.print_before_files(|| comparison.to_json(), || comparison.to_report())?;
        folder.into_iter().try_for_each(|folder| figures::save(&charts, folder))?;
        printed.map(|()| Exit::Done)
    }
}
