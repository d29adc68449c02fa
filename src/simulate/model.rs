//! A model with the record of what it learnt from, and of how well it imitates that.

use std::path::Path;
use std::sync::Arc;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::output::Output;
use mishear_report::{Report, counted};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::file;
use super::held_out::HeldOut;
use super::noise::{Learnt, Noise};
use super::sample::Sample;
use crate::store::{Filter, Run};

/// With fewer than these, the CER that is learnt may be a fifth out.
const FEWEST_PAIRS: u64 = 500;
const FEWEST_ERRORS: u64 = 200;

/// A recogniser's errors and habits of writing, as [learnt](crate::Database::learn) from a run.
///
/// [`Database::simulate`](crate::Database::simulate) draws from it. A clone costs nothing.
#[derive(Clone)]
pub struct ErrorModel {
    content: Arc<Content>,
    sha256: String,
}

#[derive(Serialize, Deserialize)]
struct Content {
    learnt_from: LearntFrom,
    held_out: Option<HeldOut>,
    #[serde(flatten)]
    noise: Noise,
}

/// It has no path and no date, so that equal pairs give an equal model.
#[derive(Serialize, Deserialize)]
struct LearntFrom {
    run: String,
    corpus_sha256: String,
    voices: Vec<String>,
    conditions: Vec<String>,
    /// Whether that run was simulated itself.
    simulated: bool,
    /// The pairs that were learnt from, of all that passed the filter.
    pairs: u64,
    of_pairs: u64,
    errors: u64,
    ref_chars: u64,
}

impl ErrorModel {
    pub(crate) fn learn(sample: &Sample, run: &Run, filter: &Filter) -> Result<Self> {
        let Some(Learnt { noise, held_out, pairs, score }) = Noise::learn(sample, &run.settings.language)? else {
            let pairs = counted(sample.offered, "pair");
            return Err(Error::Input(message!("the run {:?} has no error to learn from, in {pairs}", run.name)));
        };
        let chosen = |asked: &[String], all: Vec<&str>| match asked {
            [] => all.into_iter().map(String::from).collect(),
            _ => asked.to_vec(),
        };
        let learnt_from = LearntFrom {
            run: run.name.clone(),
            corpus_sha256: run.corpus.sha256.clone(),
            voices: chosen(&filter.voices, run.voices()),
            conditions: chosen(&filter.conditions, run.conditions()),
            simulated: run.is_simulated(),
            pairs,
            of_pairs: sample.offered,
            errors: score.errors,
            ref_chars: score.ref_chars,
        };
        let content = Content { learnt_from, held_out, noise };
        Ok(Self { sha256: file::sha256(&content), content: content.into() }.with_warnings())
    }

    /// Reads a file that [`save`](Self::save) wrote. One that is damaged, or is from a newer release, is refused.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let (content, sha256) = file::read(path.as_ref())?;
        Ok(Self { content: Arc::new(content), sha256 }.with_warnings())
    }

    /// Writes it as one file.
    pub fn save(&self, to: impl Into<Output>) -> Result<()> {
        to.into().write(&self.to_bytes())
    }

    /// Refuses what [`save`](Self::save) would refuse, and writes nothing.
    pub fn check_output(&self, output: &Output) -> Result<()> {
        output.check_for(&self.to_bytes())
    }

    fn to_bytes(&self) -> Vec<u8> {
        file::to_bytes(&*self.content, self.noise().file_version())
    }

    fn with_warnings(self) -> Self {
        self.warnings().for_each(|warning| tracing::warn!("{warning}"));
        self
    }

    fn warnings(&self) -> impl Iterator<Item = String> {
        let LearntFrom { run, pairs, errors, simulated, .. } = &self.content.learnt_from;
        let too_few = (*pairs < FEWEST_PAIRS || *errors < FEWEST_ERRORS).then(|| {
            format!(
                "too few pairs to learn from: the run {run:?} gave {} with {}, and a model needs about {FEWEST_PAIRS} with {FEWEST_ERRORS}",
                counted(*pairs, "pair"),
                counted(*errors, "error")
            )
        });
        let copy =
            simulated.then(|| format!("the run {run:?} was simulated itself, so the model imitates no recogniser"));
        too_few.into_iter().chain(copy)
    }

    pub(crate) fn noise(&self) -> &Noise {
        &self.content.noise
    }

    /// As a run's settings record it.
    pub(crate) fn identity(&self) -> Value {
        json!({ "sha256": self.sha256, "learnt_from": self.content.learnt_from })
    }

    /// What it learnt from, and how well it imitates pairs that were held out. `docs/simulating.md` lists the fields.
    pub fn to_json(&self) -> Value {
        let mut json = self.identity();
        json["held_out"] = json!(self.content.held_out.as_ref().map(HeldOut::to_json));
        json["warnings"] = self.warnings().collect();
        json
    }

    /// The same, for people.
    pub fn to_report(&self) -> Report {
        let (LearntFrom { run, pairs, of_pairs, errors, .. }, mut report) =
            (&self.content.learnt_from, Report::default());
        let pairs =
            if pairs == of_pairs { counted(*pairs, "pair") } else { format!("{pairs} of the {of_pairs} pairs") };
        report.note(format!("Learnt from {pairs} of the run {run}, with {}.", counted(*errors, "error")));
        match &self.content.held_out {
            Some(held_out) => held_out.add_to(&mut report, self.noise().language().unit().rate()),
            None => report.warn("UNTESTED: there are too few texts to hold some out."),
        }
        report
    }
}
