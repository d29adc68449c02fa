//! `mishear cor generate`

use std::path::PathBuf;

use anyhow::Result;
use mishear::cor::{self, GenerateOptions};

use crate::cli::exit::Exit;

/// Write a seeded COR-style benchmark and its training curriculum
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear cor generate --out cor
  mishear cor generate --out mine --seed 7 --map campus.toml")]
pub struct Args {
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// One seed always gives the same bytes
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The map of the main and ambiguity sets [default: Gongguan]
    #[arg(long, value_name = "FILE.toml")]
    map: Option<PathBuf>,
    /// The map of the cross-domain set [default: Taipei Station]
    #[arg(long, value_name = "FILE.toml")]
    cross_map: Option<PathBuf>,
    /// Replace files that hold something else
    #[arg(long)]
    force: bool,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let mut options = GenerateOptions::default();
        options.seed = self.seed;
        options.map = self.map;
        options.cross_map = self.cross_map;
        options.overwrite = self.force;
        cor::generate(&self.out, &options)?;
        tracing::info!("wrote a COR-style benchmark with seed {} to {}", self.seed, self.out.display());
        Ok(Exit::Done)
    }
}
