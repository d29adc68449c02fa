//! `mishear belief bearing`

use std::path::PathBuf;

use anyhow::Result;
use mishear::belief;

use super::options::{Array, log};
use crate::cli::exit::Exit;
use crate::cli::terminal;

/// Print where a voice comes from, four times a second, as JSON Lines
#[derive(clap::Args)]
#[command(after_help = "\
An angle is in degrees: 0 is ahead, and positive is to the right. It is null where nobody speaks.

Examples:
  mishear belief bearing clip.wav --array aria
  mishear belief bearing one.wav two.wav --array microphones.txt")]
pub struct Args {
    /// With a channel for each microphone. With several files, each line names its own
    #[arg(value_name = "FILE.wav", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    array: Array,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let (array, is_one, mut errors) = (self.array.read()?, self.files.len() == 1, Vec::new());
        for path in &self.files {
            let bearings = match belief::bearings(path, &array) {
                Err(error) if !is_one => {
                    errors.push(error.to_string());
                    continue;
                }
                bearings => bearings?,
            };
            let line = |mut json: serde_json::Value| {
                if !is_one {
                    json["file"] = path.to_string_lossy().into();
                }
                format!("{json}\n")
            };
            terminal::print(String::from_iter(bearings.iter().map(|bearing| line(bearing.to_json()))))?;
        }
        Ok(log(&errors))
    }
}
