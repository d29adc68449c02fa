//! `mishear cor generate`

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::cli::Exit;
use crate::tasks::cor::generate;
use crate::tasks::cor::map::Map;
use crate::util::files;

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
        let main = self.map.as_deref().map_or_else(Map::gongguan, Map::read)?;
        let cross = self.cross_map.as_deref().map_or_else(Map::taipei_station, Map::read)?;
        let contents = generate::files(&main, &cross, self.seed)?;
        for (name, content) in &contents {
            let path = self.out.join(name);
            if !self.force && fs::read(&path).is_ok_and(|held| held != content.as_bytes()) {
                bail!("{} exists and holds something else; pass --force to replace it", path.display());
            }
        }
        contents
            .iter()
            .try_for_each(|(name, content)| files::write_output(&self.out.join(name), content.as_bytes()))?;
        tracing::info!("wrote a COR-style benchmark with seed {} to {}", self.seed, self.out.display());
        Ok(Exit::Done)
    }
}
