//! The settings that a job's options and engines amount to.

use mishear_audio as audio;
use mishear_base::Remedy::JobLanguage;
use mishear_base::error::{Error, Result};
use mishear_base::http::Endpoint;
use mishear_base::message;
use mishear_text::lang::{self, Accent, FrontEnd};
use mishear_text::score::Norm;
use serde_json::{Map, Value, json};

use super::sweep::Sweep;
use crate::asr::Whisper;
use crate::engine::program_settings;
use crate::pipeline::execute::stages::Stages;
use crate::pipeline::execute::synthesis::CLAUSES_VERSION;
use crate::run::{Preset, RunSettings};
use crate::speakers;
use crate::store::Run;
use crate::tts::Voice;

/// What a voice's stored speech is found by.
pub struct VoiceKey {
    /// With a command's arguments, which the run does not record.
    settings: Value,
    pub is_identified: bool,
    /// Empty unless it is not identified.
    pub tag: String,
}

impl VoiceKey {
    pub fn new(voice: &Voice, settings: &RunSettings, unrecorded: &[String]) -> Self {
        let own = voice.tts.speech_key(settings.voices[&voice.name].clone());
        let is_identified = voice.tts.is_identified() && !unrecorded.contains(&voice.name);
        Self { settings: own, is_identified, tag: String::new() }
    }

    pub fn in_cache_keys(&self) -> Value {
        if self.tag.is_empty() { self.settings.clone() } else { json!([self.settings, self.tag]) }
    }
}

pub fn of(
    stages: &Stages,
    (accent, front_end): (Accent, &dyn FrontEnd),
    reuse_clauses: bool,
    sweep: &Sweep,
) -> Result<RunSettings> {
    let asked = RunSettings {
        seed: sweep.seed,
        conditions: sweep.conditions.clone(),
        draw_one: sweep.draw_one,
        speakers: json!(sweep.speakers.as_ref().map(|speakers| &speakers.settings)),
        mergers: sweep.mergers.clone(),
        accent,
        lexicon_sha256: front_end.lexicon_sha256(),
        ..RunSettings::default()
    };
    with_stages(asked, stages, reuse_clauses)
}

/// The normaliser to store scores under, which also settles the run's language. It is the one asked for, or else the
/// run's own, or else the newest of the language.
pub fn norm(asked: Option<Norm>, language: Option<&str>, run: Option<&Run>) -> Result<Norm> {
    let own = Run::common_norm(run);
    let language = language.map_or(Ok(own.language()), lang::find)?;
    let is_of_language = |norm: Norm| norm.language().code() == language.code();
    match asked {
        None if is_of_language(own) => Ok(own),
        None => Ok(Norm::newest(language)),
        Some(norm) if !norm.is_standard() => Err(Error::Input(message!(
            "a run stores its scores under a version of {}; give {norm} to the command that reads it",
            language.normaliser().0
        ))),
        Some(norm) if !is_of_language(norm) => Err(Error::Input(message!(
            "{norm} is for the language {:?}, and the run is in {:?}; set {JobLanguage}",
            norm.language().code(),
            language.code()
        ))),
        Some(norm) => Ok(norm),
    }
}

/// Sets those that the machine which makes a take decides.
pub fn with_stages(mut asked: RunSettings, stages: &Stages, reuse_clauses: bool) -> Result<RunSettings> {
    let mut by_name = Map::new();
    for voice in &stages.voices {
        if voice.name.is_empty() || by_name.insert(voice.name.clone(), voice.tts.settings()?).is_some() {
            return Err(Error::Input(message!("each voice needs a name of its own, and {:?} is not one", voice.name)));
        }
    }
    if asked.has_speakers() {
        asked.speakers["version"] = speakers::VERSION.into();
    }
    let settings = RunSettings {
        acoustics: stages.acoustics.settings()?,
        voices: by_name,
        clauses_version: reuse_clauses.then_some(CLAUSES_VERSION),
        resampler_version: audio::VERSION,
        asr: stages.asr.settings()?,
        alternatives: stages.details.alternatives,
        tokens: stages.details.tokens,
        language: stages.norm.language().code().into(),
        norm: stages.norm,
        unknown: Map::new(),
        ..asked
    };
    let preset = match (reuse_clauses, Whisper::is_trimmed(&settings.asr)) {
        (false, false) => Preset::Reference,
        (true, true) => Preset::Fast,
        _ => Preset::Custom,
    };
    Ok(RunSettings { preset, ..settings })
}

/// A run that recorded no files for a voice goes on without them, since nothing tells whether they have
/// changed. Returns the names of such voices, which are then not identified.
pub fn omit_unrecorded_files(stored: &RunSettings, asked: &mut RunSettings) -> Vec<String> {
    let omit = |(name, voice): (&String, &mut Value)| {
        program_settings::omit_unrecorded_files(stored.voices.get(name)?, voice).then(|| name.clone())
    };
    asked.voices.iter_mut().filter_map(omit).collect()
}

/// A run from before queries were recorded takes the first that it is resumed with for its own. Returns whether it
/// has taken one.
pub fn adopt_queries(stored: &mut RunSettings, asked: &RunSettings) -> bool {
    let mut has_taken = false;
    let voices = stored.voices.iter_mut().filter_map(|(name, voice)| Some((voice, asked.voices.get(name)?)));
    for (stored, asked) in voices.chain([(&mut stored.asr, &asked.asr)]) {
        has_taken |= Endpoint::adopt_query(stored, asked);
    }
    has_taken
}
