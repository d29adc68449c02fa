//! A run's settings: all that decides its results, and nothing that does not.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::{Map, Value, json};

use super::sweep::Sweep;
use crate::audio;
use crate::mandarin::G2p;
use crate::pipeline::execute::stages::Stages;
use crate::pipeline::execute::synthesis::CLAUSES_VERSION;
use crate::score::Norm;
use crate::store::Run;
use crate::tts::VOICE_FILES;
use crate::util::error::{Error, Result};

pub fn of(stages: &Stages, g2p: &G2p, reuse_clauses: bool, sweep: &Sweep) -> Result<Value> {
    let mut settings = json!({
        "preset": null,
        "seed": sweep.seed,
        "conditions": sweep.conditions,
        "acoustics": null,
        "draw_one": sweep.draw_one,
        "voices": null,
        "accent": g2p.accent,
        "lexicon_sha256": g2p.lexicon.sha256(),
    });
    set_stages(&mut settings, stages, reuse_clauses)?;
    Ok(settings)
}

/// The normaliser to store scores under: the one asked for, or else the run's own, or else the default.
pub fn norm(asked: Option<Norm>, run: Option<&Run>) -> Result<Norm> {
    match asked.unwrap_or_else(|| Run::common_norm(run)) {
        norm if norm.is_standard() => Ok(norm),
        norm => Err(Error::Input(format!(
            "a run stores its scores under a version of standard; give {norm} to the command that reads it"
        ))),
    }
}

/// Sets those that the machine which makes a take decides.
pub fn set_stages(settings: &mut Value, stages: &Stages, reuse_clauses: bool) -> Result<()> {
    let mut by_name = Map::new();
    for voice in &stages.voices {
        if voice.name.is_empty() || by_name.insert(voice.name.clone(), voice.tts.settings()?).is_some() {
            return Err(Error::Input(format!("each voice needs a name of its own, and {:?} is not one", voice.name)));
        }
    }
    if by_name.is_empty() {
        return Err(Error::Input("a run needs at least one voice".into()));
    }
    settings["acoustics"] = stages.acoustics.settings()?;
    settings["voices"] = by_name.into();
    settings["clauses_version"] = reuse_clauses.then_some(CLAUSES_VERSION).into();
    settings["resampler_version"] = audio::VERSION.into();
    settings["asr"] = stages.asr.settings()?;
    settings["norm"] = stages.norm.to_string().into();
    settings["preset"] = match (reuse_clauses, is_trimmed(settings)) {
        (false, false) => "reference",
        (true, true) => "fast",
        _ => "custom",
    }
    .into();
    Ok(())
}

/// A run that recorded no files for a voice goes on without them, since nothing tells whether they have
/// changed. Returns the names of such voices.
pub fn omit_unrecorded_files(stored: &Value, asked: &mut Value) -> Vec<String> {
    let voices = asked["voices"].as_object_mut().into_iter().flatten();
    let unrecorded = voices
        .filter(|(name, _)| stored["voices"][name].as_object().is_some_and(|voice| !voice.contains_key(VOICE_FILES)));
    unrecorded
        .filter_map(|(name, voice)| voice.as_object_mut()?.shift_remove(VOICE_FILES).map(|_| name.clone()))
        .collect()
}

pub fn reuses_clauses(settings: &Value) -> bool {
    !settings["clauses_version"].is_null()
}

pub fn is_trimmed(settings: &Value) -> bool {
    settings["asr"]["decoding"]["audio_context"] == "trimmed"
}

/// One setting that differs, by its keys.
pub struct Difference {
    pub path: Vec<String>,
    pub was: Value,
    pub now: Value,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.path.join("."))?;
        match (&self.was, &self.now) {
            (Value::Null, Value::Object(_)) => f.write_str("not in the run"),
            (Value::Object(_), Value::Null) => f.write_str("in the run, but not asked for now"),
            (was, now) => write!(f, "was {was}, now {now}"),
        }
    }
}

pub fn compare(stored: &Value, asked: &Value) -> Vec<Difference> {
    let (mut found, mut left) = (Vec::new(), vec![(Vec::new(), stored, asked)]);
    while let Some((path, was, now)) = left.pop() {
        match (was, now) {
            _ if was == now => {}
            (Value::Object(one), Value::Object(other)) => {
                let keys: BTreeSet<_> = one.keys().chain(other.keys()).collect();
                let below = |key: &String| ([&path[..], std::slice::from_ref(key)].concat(), &was[key], &now[key]);
                left.extend(keys.into_iter().rev().map(below));
            }
            _ => found.push(Difference { path, was: was.clone(), now: now.clone() }),
        }
    }
    found
}
