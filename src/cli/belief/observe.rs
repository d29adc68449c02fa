//! `mishear belief observe`

use std::path::{Path, PathBuf};

use anyhow::Result;
use mishear::Database;
use mishear::belief::{Clips, ObserveOptions};

use super::options::{Array, Framing, Savvy, print};
use crate::cli::asking::Asking;
use crate::cli::database::lend;
use crate::cli::exit::Exit;

/// Stage I: have a vision model describe each clip, and print the evidence as JSON Lines
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear belief observe clips.jsonl --base-url http://localhost:8080/v1 --model mine > evidence.jsonl
  mishear belief observe clip.mp4 --assume-still --base-url http://localhost:8080/v1 --model mine")]
pub struct Args {
    /// A .jsonl file of clips, or one video, or one folder of frames
    #[arg(required_unless_present = "savvy")]
    clips: Option<PathBuf>,
    /// An OpenAI-compatible endpoint, up to and including /v1
    #[arg(long, value_name = "URL")]
    base_url: String,
    /// The vision model's name at that endpoint
    #[arg(long, value_name = "NAME")]
    model: String,
    /// Have the server hold the reply to a JSON Schema, as a small model needs
    #[arg(long)]
    json_schema: bool,
    /// Take the wearer to keep still in a clip that has no poses
    #[arg(long)]
    assume_still: bool,
    #[command(flatten)]
    array: Array,
    #[command(flatten)]
    framing: Framing,
    #[command(flatten)]
    savvy: Savvy,
    #[command(flatten)]
    asking: Asking,
}

impl Args {
    pub async fn run(self, db: &Path) -> Result<Exit> {
        let read = |path: &PathBuf| {
            let is_list = path == "-"
                || path
                    .extension()
                    .is_some_and(|end| ["jsonl", "json", "ndjson"].iter().any(|list| end.eq_ignore_ascii_case(list)));
            if is_list { Clips::read(path) } else { Clips::of_video(path) }
        };
        let (clips, mut options) =
            (self.savvy.clips(self.clips.as_ref().map(read).transpose()?)?, ObserveOptions::default());
        (options.sampling, options.array) = (self.framing.sampling(), self.array.read()?);
        (options.assume_still, options.json_schema) = (self.assume_still, self.json_schema);
        let chat = self.asking.chat(&self.base_url, &self.model);
        lend(Database::open(db).await?, async |database| print(&clips.observe(database, &chat, &options).await?)).await
    }
}
