//! A worker's own engines, and whether they would make what a run's coordinator would.

use std::sync::Arc;

use mishear_base::Remedy::WorkerVoices;
use mishear_base::error::{Error, Result};
use mishear_base::message;

use super::messages::RunManifest;
use crate::asr::{self, Asr};
use crate::engine::program_settings;
use crate::pipeline::execute::acoustics::{Acoustics, Folders};
use crate::pipeline::execute::clock::Clock;
use crate::pipeline::execute::stages::Stages;
use crate::pipeline::plan::settings;
use crate::run::{Difference, differences};
use crate::tts::{SpeechPlacement, Voice};

#[derive(Default)]
pub struct Engines {
    pub voices: Vec<Voice>,
    pub speech: SpeechPlacement,
    pub recognisers: Vec<Arc<dyn Asr>>,
    pub folders: Folders,
}

impl Engines {
    /// Finds now what would be wrong for any run.
    pub fn check(&self) -> Result<()> {
        self.voices.iter().try_for_each(|voice| voice.tts.settings().map(drop))?;
        self.recognisers.iter().try_for_each(|asr| asr.settings().map(drop))
    }

    /// The stages whose settings equal the manifest's, or why there are none. Loads no model.
    pub fn fit(&self, manifest: &RunManifest) -> Result<Stages> {
        let wanted = &manifest.settings;
        let runtime = self.speech.runtime(Some(&wanted.voices));
        let own: Vec<_> = self.voices.iter().map(|voice| voice.clone().on_runtime(&runtime)).collect();
        let mut voices = Vec::new();
        for (name, settings) in &wanted.voices {
            // Failing equal settings, its namesake, so that the refusal can say what differs.
            let likeness = |voice: &&Voice| {
                (
                    voice.tts.settings().is_ok_and(|own| program_settings::without_arguments(own) == *settings),
                    voice.name == *name,
                )
            };
            let voice = own.iter().rev().max_by_key(likeness).filter(|voice| likeness(voice) != (false, false));
            let lacking =
                || Error::Input(message!("it has no voice {name:?}; give it that voice's file with {WorkerVoices}"));
            let mut voice = voice.ok_or_else(lacking)?.clone();
            voice.name.clone_from(name);
            voices.push(voice);
        }
        if voices.iter().any(|voice| voice.capabilities().follows_speech_device) {
            runtime.check()?;
        }
        voices.sort_by(|a, b| a.name.cmp(&b.name));
        let (language, details) = (wanted.norm.language(), wanted.details());
        let recognisers = self.recognisers.iter().filter_map(|each| asr::for_run(each, language, details).ok());
        let gap = |asr: &Arc<dyn Asr>| asr.settings().map_or(usize::MAX, |own| differences(&wanted.asr, &own).len());
        let asr = recognisers
            .min_by_key(gap)
            .ok_or_else(|| Error::input("it has no recogniser for that language and those options"))?;
        let acoustics = Acoustics::from_settings(wanted, &self.folders)?;
        let stages = Stages { voices, acoustics, asr, details, norm: wanted.norm, clock: Clock::default() };

        let mut own = settings::with_stages(wanted.clone(), &stages, wanted.reuses_clauses())?;
        settings::omit_unrecorded_files(wanted, &mut own);
        let own = program_settings::hide_commands(own);
        let describe =
            |Difference { path, was, now }| format!("{}: the run has {was}, the worker {now}", path.join("."));
        match own.differences_from(wanted).into_iter().map(describe).collect::<Vec<_>>() {
            found if found.is_empty() => Ok(stages),
            found => Err(Error::Conflict(message!("it would make other takes:\n  {}", found.join("\n  ")))),
        }
    }
}
