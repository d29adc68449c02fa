//! `mishear belief generate`

use std::path::PathBuf;

use anyhow::Result;
use mishear::belief::{self, GenerateOptions};
use mishear::report::counted;

use crate::cli::exit::Exit;

/// Write seeded scenes whose truth is known, with evidence that has errors
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear belief generate --out scenes
  mishear belief generate --out exact --exact --scenes 8 --keep-audio")]
pub struct Args {
    /// The folder to write scenes.jsonl to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Each eight have every visibility at both levels
    #[arg(long, value_name = "N", default_value_t = GenerateOptions::default().scenes)]
    scenes: usize,
    /// One seed gives the same scenes, at any error rates
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Make no error but those that are asked for, and give the true bearings
    #[arg(long)]
    exact: bool,
    /// The share of frames with the wrong quadrant [default: 0.403, as in the paper]
    #[arg(long, value_name = "SHARE")]
    orientation_error: Option<f64>,
    /// The standard deviation of B's direction [default: 5]
    #[arg(long, value_name = "DEGREES")]
    direction_error: Option<f64>,
    /// That of B's distance, as a share of it [default: 0.15]
    #[arg(long, value_name = "SHARE")]
    distance_error: Option<f64>,
    /// The signal-to-noise ratio of the audio that the bearings are measured from [default: 20]
    #[arg(long, value_name = "DB", allow_negative_numbers = true)]
    snr: Option<f64>,
    /// At the simple level, back is beyond this angle. Solve with the same
    #[arg(long, value_name = "DEGREES", default_value_t = GenerateOptions::default().back_angle)]
    back_angle: f64,
    /// Also keep the scenes whose answer even exact evidence leaves open
    #[arg(long)]
    keep_ambiguous: bool,
    /// Also write each scene's seven channels, at 1.8 MB a scene
    #[arg(long)]
    keep_audio: bool,
    /// Replace files that hold something else
    #[arg(long)]
    force: bool,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let mut options = if self.exact { GenerateOptions::exact() } else { GenerateOptions::default() };
        (options.scenes, options.seed, options.overwrite) = (self.scenes, self.seed, self.force);
        (options.keep_ambiguous, options.keep_audio) = (self.keep_ambiguous, self.keep_audio);
        options.orientation_error = self.orientation_error.unwrap_or(options.orientation_error);
        options.direction_error = self.direction_error.unwrap_or(options.direction_error);
        options.distance_error = self.distance_error.unwrap_or(options.distance_error);
        options.snr = self.snr.or(options.snr);
        options.back_angle = self.back_angle;
        let path = belief::generate(&self.out, &options)?;
        tracing::info!("wrote {} with seed {} to {}", counted(self.scenes, "scene"), self.seed, path.display());
        Ok(Exit::Done)
    }
}
