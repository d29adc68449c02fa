//! The options that `run` and `calibrate` give their jobs in the same way.

use std::num::NonZero;

use anyhow::Result;
use mishear::{Job, Voice};

use super::devices::Devices;
use super::options::{LanguageChoice, Pronouncing};

pub struct Engines<'a> {
    pub voices: &'a [String],
    pub language: &'a LanguageChoice,
    pub pronouncing: &'a Pronouncing,
    pub devices: &'a Devices,
    pub jobs: Option<NonZero<u16>>,
}

impl Engines<'_> {
    pub fn set(&self, job: Job) -> Result<Job> {
        let mut job = self.devices.prepare(job, self.jobs).accent(self.pronouncing.accent());
        if !self.voices.is_empty() {
            job = job.voices(self.voices.iter().map(|voice| Voice::find(voice)).collect::<Result<Vec<_>, _>>()?);
        }
        if let Some(language) = &self.language.language {
            job = job.language(language);
        }
        if let Some(lexicon) = &self.pronouncing.lexicon {
            job = job.lexicon(lexicon);
        }
        Ok(job)
    }
}
