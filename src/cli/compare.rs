//! `mishear compare`

use anyhow::{Result, ensure};

use super::Exit;
use super::options::{Printing, Scoring};
use crate::Database;
use crate::audit::compare::{Comparison, Options, Side};
use crate::store::Subset;

/// Compare two runs of the same texts, paired by id
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear compare base small
  mishear compare both both --voice zf_xiaoyi,zm_yunxi")]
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
    /// How many of the takes that moved most to list
    #[arg(long, value_name = "N", default_value_t = 5)]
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
        ensure!(self.voice.len() <= 2, "--voice takes one voice for both runs, or one for each");
        ensure!(self.condition.len() <= 2, "--condition takes one condition for both runs, or one for each");
        let sides = [
            Side {
                run: database.run(Some(&self.first)).await?,
                subset: Subset { voice: self.voice.first().cloned(), condition: self.condition.first().cloned() },
            },
            Side {
                run: database.run(Some(&self.second)).await?,
                subset: Subset { voice: self.voice.last().cloned(), condition: self.condition.last().cloned() },
            },
        ];
        let (norm, thresholds) = (self.scoring.norm(sides.iter().map(|side| &side.run)), self.scoring.thresholds);
        let comparison =
            Comparison::of(database, sides, Options { norm, thresholds, seed: self.seed, top: self.top }).await?;
        self.printing.print(|| comparison.to_json(), || comparison.to_report())?;
        Ok(Exit::Done)
    }
}
