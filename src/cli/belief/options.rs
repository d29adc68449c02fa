//! What the commands of `belief` share.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mishear::belief::{Clips, MicrophoneArray, Outputs, Sampling};

use crate::cli::exit::Exit;
use crate::cli::terminal;

#[derive(clap::Args)]
#[command(next_help_heading = "SAVVY's files")]
pub struct Savvy {
    /// Take the clips from SAVVY's JSON array of questions
    #[arg(long, value_name = "FILE")]
    savvy: Option<PathBuf>,
    /// The folder with a folder for each video_id: its video.mp4, poses.jsonl and audio_track_results.json
    #[arg(long, value_name = "DIR", requires = "savvy")]
    recordings: Option<PathBuf>,
}

impl Savvy {
    pub fn clips(&self, own: Option<Clips>) -> Result<Clips> {
        match &self.savvy {
            Some(questions) => Ok(Clips::from_savvy(questions, self.recordings.as_deref(), own)?),
            None => own.context("give a file of clips, or --savvy"),
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Frames")]
pub struct Framing {
    /// The most frames of a clip to show the model
    #[arg(long, value_name = "N", default_value_t = Sampling::default().frames)]
    frames: usize,
    /// Shrink a video's frames to this many pixels
    #[arg(long, value_name = "N", default_value_t = Sampling::default().longest_side)]
    longest_side: u32,
    /// How many frames a second a folder of them holds
    #[arg(long, value_name = "N", default_value_t = Sampling::default().folder_fps)]
    fps: f64,
}

impl Framing {
    pub fn sampling(&self) -> Sampling {
        let mut sampling = Sampling::default();
        (sampling.frames, sampling.longest_side, sampling.folder_fps) = (self.frames, self.longest_side, self.fps);
        sampling
    }
}

#[derive(clap::Args)]
pub struct Array {
    /// aria, or a file with each microphone's metres to the right, up and forward
    #[arg(long, value_name = "NAME|FILE", default_value = "aria")]
    array: PathBuf,
}

impl Array {
    pub fn read(&self) -> Result<MicrophoneArray> {
        Ok(if self.array == Path::new("aria") { MicrophoneArray::aria() } else { MicrophoneArray::read(&self.array)? })
    }
}

/// Prints its rows as JSON Lines, and its errors.
pub fn print(outputs: &Outputs) -> Result<Exit> {
    if let Some(reason) = &outputs.stopped {
        return Ok(Exit::stopped_early(reason));
    }
    let exit = log(&outputs.errors);
    terminal::print(String::from_iter(outputs.rows.iter().map(|row| format!("{row}\n"))))?;
    Ok(exit)
}

pub fn log(errors: &[String]) -> Exit {
    const MOST: usize = 20;
    errors.iter().take(MOST).for_each(|error| tracing::error!("{error}"));
    if errors.len() > MOST {
        tracing::error!("and {} more clips", errors.len() - MOST);
    }
    if errors.is_empty() { Exit::Done } else { Exit::SomeFailed }
}
