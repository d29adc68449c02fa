//! The files of answers that `eval` is given, and the run that each is for.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mishear::eval::{Predictions, Side};

#[derive(clap::Args)]
pub struct PredictionFiles {
    /// A table of id, prediction and perhaps clean_prediction, or a JSON object with an answer for each id. With several
    /// runs, give one for each in order, or write RUN=FILE
    #[arg(long, value_name = "FILE", required_unless_present_any = ["base_url", "clean_predictions"])]
    predictions: Vec<PathBuf>,
    /// The same model's answers on the clean text, in a file of their own. One for each --predictions, or one for all
    #[arg(long, value_name = "FILE")]
    clean_predictions: Vec<PathBuf>,
    /// Its answers on a copy from `export --control`. One for each --predictions
    #[arg(long, value_name = "FILE", requires = "predictions")]
    control_predictions: Vec<PathBuf>,
}

impl PredictionFiles {
    pub fn paths<'a>(&'a self, runs: &'a [String]) -> impl Iterator<Item = &'a Path> {
        let all = self.predictions.iter().chain(&self.clean_predictions).chain(&self.control_predictions);
        all.map(|path| split(path, runs).1)
    }

    /// Each model's answers, with the index of their run.
    pub fn read(&self, runs: &[String]) -> Result<Vec<(usize, Predictions)>> {
        let sides = [
            (Side::Asr, &self.predictions),
            (Side::Clean, &self.clean_predictions),
            (Side::Control, &self.control_predictions),
        ];
        let mut given = sides.into_iter().filter(|(_, paths)| !paths.is_empty());
        let Some((first_side, first)) = given.next() else { return Ok(Vec::new()) };
        let read = |(index, path): (usize, &PathBuf)| {
            let (named, path) = split(path, runs);
            let run = named.or((runs.len() == 1).then_some(0)).or((first.len() == runs.len()).then_some(index));
            let run =
                run.with_context(|| format!("say which run {0} answers, as in {1}={0}", path.display(), runs[0]))?;
            let mut predictions = Predictions::read_side(path, first_side)?;
            for (side, paths) in given.clone() {
                let is_shared = side == Side::Clean && paths.len() == 1;
                ensure!(
                    is_shared || paths.len() == first.len(),
                    "each --predictions needs one file of the other answers"
                );
                predictions =
                    predictions.and(Predictions::read_side(split(&paths[index % paths.len()], runs).1, side)?);
            }
            Ok((run, predictions))
        };
        first.iter().enumerate().map(read).collect()
    }
}

/// The index of the run that `RUN=FILE` names, and the file.
fn split<'a>(path: &'a Path, runs: &[String]) -> (Option<usize>, &'a Path) {
    let named = |(index, run): (usize, &String)| {
        Some((Some(index), Path::new(path.to_str()?.strip_prefix(run)?.strip_prefix('=')?)))
    };
    runs.iter().enumerate().find_map(named).filter(|_| !path.exists()).unwrap_or((None, path))
}
