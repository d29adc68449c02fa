//! The options that `run` and `calibrate` share: who speaks, who listens, and where.

use std::num::NonZero;
use std::path::PathBuf;

use super::placement::Placement;
use mishear::{Accent, Corpus, Details, Endpoint, Error, HttpAsr, Job, Message, Result, Status, Voice, Whisper};
use serde::Deserialize;

use super::callables::{Recogniser, Speaker};
use super::errors::keyword;
use super::task::Task;

#[derive(Deserialize)]
pub struct Engines {
    language: Option<String>,
    /// Each with whether it is a function.
    voice: Option<Vec<(String, bool)>>,
    speaker_column: Option<String>,
    /// A function's name and batch size.
    asr: Option<(String, NonZero<usize>)>,
    asr_file: Option<PathBuf>,
    model: Option<String>,
    asr_url: Option<String>,
    asr_key_env: Option<String>,
    beam_size: Option<usize>,
    initial_prompt: Option<String>,
    timestamps: Option<bool>,
    preset: Preset,
    accent: AccentName,
    lexicon: Option<PathBuf>,
    seed: u64,
    placement: Placement,
    trust_engines: bool,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Preset {
    Reference,
    Fast,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum AccentName {
    Tw,
    Cn,
}

impl Engines {
    /// A job that reports its progress to Python.
    pub fn into_job(self, corpus: Corpus, task: &Task) -> Result<Job> {
        let voice = |(name, is_function): &(String, bool)| match is_function {
            true => Ok(Voice::new(name, Speaker { name: name.clone(), task: task.clone() })),
            false => Voice::find(name),
        };
        let mut job = (self.placement.prepare(self.with_recogniser(Job::new(corpus), task)?, task))
            .accent(if let AccentName::Cn = self.accent { Accent::Cn } else { Accent::Tw })
            .reuse_clauses(self.preset == Preset::Fast)
            .seed(self.seed)
            .trust_engines(self.trust_engines);
        if let Some(voices) = &self.voice {
            job = job.voices(voices.iter().map(voice).collect::<Result<Vec<_>>>()?);
        }
        if let Some(column) = self.speaker_column {
            job = job.speaker_column(column);
        }
        if let Some(language) = self.language {
            job = job.language(language);
        }
        if let Some(lexicon) = self.lexicon {
            job = job.lexicon(lexicon);
        }
        Ok(job)
    }

    fn with_recogniser(&self, job: Job, task: &Task) -> Result<Job> {
        let mut options = self.placement.for_recogniser();
        options.trim_encoder = self.preset == Preset::Fast;
        let (is_given, prompt) = (self.asr.is_some() || self.asr_file.is_some(), self.initial_prompt.clone());
        let is_only_for_whisper = self.beam_size.is_some() || self.timestamps == Some(false);
        if is_only_for_whisper && (is_given || self.asr_url.is_some()) || prompt.is_some() && is_given {
            let refusal = "`beam_size=`, `timestamps=` and `initial_prompt=` are for the built-in Whisper, and the last for `asr_url=` too";
            return Err(Error::Input(refusal.into()));
        }
        Ok(match (self.asr.clone(), &self.asr_file, &self.asr_url, &self.model, &self.asr_key_env) {
            (Some((name, size)), None, None, None, None) => {
                job.asr(Recogniser { name, batch_size: size.get(), details: Details::default(), task: task.clone() })
            }
            (None, Some(path), None, None, None) => job.shared_asr(mishear::Recogniser::read(path, &options)?.asr()),
            (None, None, Some(url), Some(model), key) => {
                let mut endpoint = Endpoint::new(url);
                if let Some(variable) = key {
                    endpoint = endpoint.api_key_env(variable);
                }
                job.asr(HttpAsr::new(endpoint, model).initial_prompt(prompt.unwrap_or_default()))
            }
            (None, None, None, model, None) => {
                let whisper = model
                    .as_ref()
                    .map_or_else(Whisper::default, Whisper::new)
                    .beam_size(self.beam_size.unwrap_or(1))
                    .initial_prompt(prompt.unwrap_or_default())
                    .timestamps(self.timestamps.unwrap_or(true));
                job.asr(whisper.gpus(options.gpus).device(options.device).trim_encoder(options.trim_encoder))
            }
            _ => {
                let choices = "`asr=` alone, `model=` alone, or `asr_url=` with `model=` and any `asr_key_env=`";
                return Err(Error::Input(format!("choose the recogniser with {choices}").into()));
            }
        })
    }
}

pub fn stopped_early(reason: &Message) -> Error {
    Error::Engine(format!("stopped early: {}\nOnce that is mended, the same call resumes", reason.worded(keyword)))
}

/// For work that did not come to its end.
pub fn ended_early(status: Status) -> Error {
    match status {
        Status::Stopped(reason) => stopped_early(&reason),
        _ => Error::Engine("interrupted; the same call resumes".into()),
    }
}
