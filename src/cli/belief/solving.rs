//! The options that `belief solve` and `belief eval` share.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use mishear::Database;
use mishear::belief::{Clips, Level, Outputs, Prompt, SolveOptions, Solver};

use super::options::{Array, Framing, Savvy};
use crate::cli::asking::Asking;
use crate::cli::database::lend;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Method {
    /// Needs no model
    Geometry,
    /// A baseline that repeats the last orientation seen
    LastSeen,
    /// The paper's: a language model reads the evidence
    Llm,
    /// A baseline: a vision model sees the frames, and is addressed as the wearer
    Ego,
    /// The same, with both people described from outside
    Exo,
}

#[derive(clap::Args)]
pub struct Solving {
    /// JSON Lines, as `belief generate` and `belief observe` write them
    #[arg(value_name = "EVIDENCE.jsonl", required_unless_present = "savvy")]
    evidence: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "geometry")]
    pub solver: Method,
    /// hard or simple, for a clip that has no level of its own
    #[arg(long, default_value = "hard")]
    level: Level,
    /// partial leaves out B's distance and direction, and the landmarks
    #[arg(long, value_parser = ["full", "partial"], default_value = "full")]
    context: String,
    /// Leave out the audio evidence
    #[arg(long)]
    no_audio: bool,
    /// B's field of view
    #[arg(long, value_name = "DEGREES", default_value_t = SolveOptions::default().field_of_view)]
    field_of_view: f64,
    /// At the simple level, back is beyond this angle. The paper gives none
    #[arg(long, value_name = "DEGREES", default_value_t = SolveOptions::default().back_angle)]
    back_angle: f64,
    #[command(flatten)]
    array: Array,
    /// For llm, ego and exo: an OpenAI-compatible endpoint, up to and including /v1
    #[arg(long, value_name = "URL", requires = "model")]
    base_url: Option<String>,
    /// The model's name at that endpoint
    #[arg(long, value_name = "NAME", requires = "base_url")]
    model: Option<String>,
    /// Have the server hold the reply to a JSON Schema, as a small model needs
    #[arg(long, requires = "base_url")]
    json_schema: bool,
    #[command(flatten)]
    framing: Framing,
    #[command(flatten)]
    savvy: Savvy,
    #[command(flatten)]
    asking: Asking,
}

impl Solving {
    pub fn read(&self) -> Result<(Clips, SolveOptions)> {
        let mut options = SolveOptions::default();
        (options.level, options.field_of_view, options.back_angle) = (self.level, self.field_of_view, self.back_angle);
        (options.partial_context, options.audio) = (self.context == "partial", !self.no_audio);
        (options.array, options.json_schema) = (self.array.read()?, self.json_schema);
        Ok((self.savvy.clips(self.evidence.as_ref().map(Clips::read).transpose()?)?, options))
    }

    /// Only a model needs the database, for its replies.
    pub async fn solve(&self, db: &Path, clips: &Clips, options: &SolveOptions) -> Result<Outputs> {
        let prompt = match self.solver {
            Method::Llm => Prompt::Rules,
            Method::Ego => Prompt::Ego,
            Method::Exo => Prompt::Exo,
            Method::Geometry | Method::LastSeen => {
                ensure!(self.base_url.is_none(), "--base-url goes with --solver llm, ego or exo");
                let solver = if self.solver == Method::Geometry { Solver::Geometry } else { Solver::LastSeen };
                return Ok(clips.solve(solver, options)?);
            }
        };
        let (Some(url), Some(model)) = (&self.base_url, &self.model) else {
            bail!("this --solver needs --base-url and --model")
        };
        let (chat, sampling) = (self.asking.chat(url, model), self.framing.sampling());
        lend(Database::open(db).await?, async |database| {
            Ok(clips.ask(database, &chat, prompt, options, sampling).await?)
        })
        .await
    }
}
