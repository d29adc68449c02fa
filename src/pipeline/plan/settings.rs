//! The settings that a job's options and engines amount to.

use mishear_audio as audio;
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_text::lang::zh::G2p;
use mishear_text::score::Norm;
use serde_json::{Map, Value, json};

use super::sweep::Sweep;
use crate::pipeline::execute::stages::Stages;
use crate::pipeline::execute::synthesis::CLAUSES_VERSION;
use crate::run::{Preset, RunSettings};
use crate::store::Run;
use crate::tts::{VOICE_FILES, Voice};

/// The key in a service's settings for the hash of its URL's query.
const QUERY: &str = "query_sha256";

/// What a voice's stored speech is found by.
pub struct Speaker {
    /// With a command's arguments, which the run does not record.
    settings: Value,
    pub is_identified: bool,
    /// Empty unless it is not identified.
    pub tag: String,
}

impl Speaker {
    pub fn new(voice: &Voice, settings: &RunSettings, unrecorded: &[String]) -> Self {
        let mut own = settings.voices[&voice.name].clone();
        // Speech that was stored before queries were recorded is still found.
        if let Some(own) = own.as_object_mut().filter(|own| own.get(QUERY) == Some(&Value::Null)) {
            own.shift_remove(QUERY);
        }
        let is_identified = voice.tts.is_identified() && !unrecorded.contains(&voice.name);
        Self { settings: own, is_identified, tag: String::new() }
    }

    pub fn in_cache_keys(&self) -> Value {
        if self.tag.is_empty() { self.settings.clone() } else { json!([self.settings, self.tag]) }
    }
}

pub fn of(stages: &Stages, g2p: &G2p, reuse_clauses: bool, sweep: &Sweep) -> Result<RunSettings> {
    let asked = RunSettings {
        seed: sweep.seed,
        conditions: sweep.conditions.clone(),
        draw_one: sweep.draw_one,
        accent: g2p.accent,
        lexicon_sha256: g2p.lexicon.sha256(),
        ..RunSettings::default()
    };
    with_stages(asked, stages, reuse_clauses)
}

/// The normaliser to store scores under: the one asked for, or else the run's own, or else the default.
pub fn norm(asked: Option<Norm>, run: Option<&Run>) -> Result<Norm> {
    match asked.unwrap_or_else(|| Run::common_norm(run)) {
        norm if norm.is_standard() => Ok(norm),
        norm => Err(Error::Input(message!(
            "a run stores its scores under a version of standard; give {norm} to the command that reads it"
        ))),
    }
}

/// Sets those that the machine which makes a take decides.
pub fn with_stages(asked: RunSettings, stages: &Stages, reuse_clauses: bool) -> Result<RunSettings> {
    let mut by_name = Map::new();
    for voice in &stages.voices {
        if voice.name.is_empty() || by_name.insert(voice.name.clone(), voice.tts.settings()?).is_some() {
            return Err(Error::Input(message!("each voice needs a name of its own, and {:?} is not one", voice.name)));
        }
    }
    if by_name.is_empty() {
        return Err(Error::Input("a run needs at least one voice".into()));
    }
    let settings = RunSettings {
        acoustics: stages.acoustics.settings()?,
        voices: by_name,
        clauses_version: reuse_clauses.then_some(CLAUSES_VERSION),
        resampler_version: audio::VERSION,
        asr: stages.asr.settings()?,
        norm: stages.norm,
        unknown: Map::new(),
        ..asked
    };
    let preset = match (reuse_clauses, settings.is_trimmed()) {
        (false, false) => Preset::Reference,
        (true, true) => Preset::Fast,
        _ => Preset::Custom,
    };
    Ok(RunSettings { preset, ..settings })
}

/// A run that recorded no files for a voice goes on without them, since nothing tells whether they have
/// changed. Returns the names of such voices, which are then not identified.
pub fn omit_unrecorded_files(stored: &RunSettings, asked: &mut RunSettings) -> Vec<String> {
    let has_none = |name: &str| stored.voices.get(name).is_some_and(|voice| voice.get(VOICE_FILES).is_none());
    let unrecorded = asked.voices.iter_mut().filter(|(name, _)| has_none(name));
    unrecorded
        .filter_map(|(name, voice)| voice.as_object_mut()?.shift_remove(VOICE_FILES).map(|_| name.clone()))
        .collect()
}

/// A run from before queries were recorded takes the first that it is resumed with for its own. Returns whether it
/// has taken one.
pub fn adopt_queries(stored: &mut RunSettings, asked: &RunSettings) -> bool {
    let mut has_taken = false;
    let voices = stored.voices.iter_mut().filter_map(|(name, voice)| Some((voice, asked.voices.get(name)?)));
    for (stored, asked) in voices.chain([(&mut stored.asr, &asked.asr)]) {
        if let Some((stored, query)) =
            stored.as_object_mut().filter(|own| !own.contains_key(QUERY)).zip(asked.get(QUERY))
        {
            has_taken |= !query.is_null();
            stored.insert(QUERY.into(), query.clone());
        }
    }
    has_taken
}
