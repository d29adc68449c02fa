//! `mishear belief eval`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use mishear::belief::{Results, Solver};

use super::options::log;
use super::solving::{Method, Solving};
use crate::cli::exit::Exit;
use crate::cli::printing::Printing;

/// Measure a solver's accuracy by visibility and level, on clips whose truth is known
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear belief eval scenes/scenes.jsonl --ablations
  mishear belief eval evidence.jsonl --savvy questions.json --recordings data
  mishear belief eval clips.jsonl --solver ego --base-url http://localhost:8080/v1 --model mine")]
pub struct Args {
    /// Solve with full and with partial context, each with and without audio
    #[arg(long, conflicts_with_all = ["context", "no_audio"])]
    ablations: bool,
    /// Score these JSON Lines of id and belief_direction, and solve nothing. May be repeated
    #[arg(long, value_name = "FILE", conflicts_with_all = ["solver", "ablations", "context", "no_audio", "base_url"])]
    predictions: Vec<PathBuf>,
    /// The seed of the bootstrap
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    solving: Solving,
}

impl Args {
    pub async fn run(self, db: &Path) -> Result<Exit> {
        let ((clips, mut options), mut methods) = (self.solving.read()?, Vec::new());
        let reads_evidence = matches!(self.solving.solver, Method::Geometry | Method::Llm);
        ensure!(reads_evidence || !self.ablations, "--ablations goes with --solver geometry or llm");
        for path in &self.predictions {
            methods.push(clips.read_beliefs(path)?);
        }
        if methods.is_empty() {
            let all = [(false, true), (false, false), (true, true), (true, false)];
            for given in if self.ablations { all.into() } else { vec![(options.partial_context, options.audio)] } {
                (options.partial_context, options.audio) = given;
                let beliefs = self.solving.solve(db, &clips, &options).await?;
                if let Some(reason) = &beliefs.stopped {
                    return Ok(Exit::stopped_early(reason));
                }
                methods.push(beliefs);
            }
            methods.extend(reads_evidence.then(|| clips.solve(Solver::LastSeen, &options)).transpose()?);
        }
        let results = Results::new(&clips, &methods, options.level, self.seed)?;
        let exit = log(results.errors());
        self.printing.print(|| results.to_json(), || Ok(results.to_report()))?;
        Ok(exit)
    }
}
