//! A job as the pattern for others, as a calibration needs it.

use std::path::PathBuf;
use std::sync::Arc;

use mishear_base::error::Result;
use mishear_base::files;
use mishear_corpus::Corpus;
use mishear_text::lang::Accent;
use mishear_text::score::Norm;
use mishear_text::transcript::Details;
use serde_json::{Value, json};

use super::options::Job;
use crate::asr::{self, Asr};
use crate::pipeline::plan::{language, settings};
use crate::pipeline::writer::Report;
use crate::tts::{SpeechPlacement, Voice};

/// A job's engines and language.
pub struct Template {
    pub voices: Option<Vec<Voice>>,
    pub speaker_column: Option<String>,
    pub norm: Norm,
    pub seed: u64,
    asr: Arc<dyn Asr>,
    speech: SpeechPlacement,
    accent: Accent,
    lexicon: Option<PathBuf>,
    jobs: Option<usize>,
    trust_engines: bool,
}

impl Job {
    pub(crate) fn into_template(self) -> Result<(Template, Corpus, Box<Report>)> {
        let norm = settings::norm(self.norm, self.language.as_deref(), None)?;
        language::require(&self.corpus, norm.language())?;
        let Self { voices, speaker_column, seed, speech, accent, lexicon, jobs, trust_engines, .. } = self;
        // Once, so that all the jobs share one loaded model.
        let asr = asr::for_run(&self.asr, norm.language(), Details::default())?;
        Ok((
            Template { voices, speaker_column, norm, seed, asr, speech, accent, lexicon, jobs, trust_engines },
            self.corpus,
            self.report,
        ))
    }
}

impl Template {
    pub fn job(&self, corpus: Corpus) -> Job {
        let Self { norm, seed, accent, jobs, trust_engines, .. } = *self;
        let (asr, speech, lexicon) = (Arc::clone(&self.asr), self.speech.clone(), self.lexicon.clone());
        Job { asr, speech, lexicon, accent, seed, jobs, trust_engines, ..Job::new(corpus) }
            .norm(norm)
            .language(norm.language().code())
    }

    /// All of it that decides a take, but for the voices.
    pub fn settings(&self) -> Result<Value> {
        let lexicon = self.lexicon.as_deref().map(files::sha256_of_file).transpose()?;
        Ok(json!([self.asr.settings()?, self.norm.to_string(), self.accent, lexicon, self.seed]))
    }
}
