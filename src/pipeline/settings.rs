//! A run's settings: all that decides its results, and nothing that does not.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::acoustics::Acoustics;
use super::script::CLAUSES_VERSION;
use super::sweep::Sweep;
use crate::asr::Asr;
use crate::audio;
use crate::error::{Error, Result};
use crate::mandarin::Reader;
use crate::score::Norm;
use crate::store::Run;
use crate::tts::Voice;

pub fn of(
    voices: &[Voice],
    asr: &dyn Asr,
    reader: &Reader,
    reuse_clauses: bool,
    sweep: &Sweep,
    acoustics: &Acoustics,
) -> Result<Value> {
    let mut by_name = Map::new();
    for voice in voices {
        if voice.name.is_empty() || by_name.insert(voice.name.clone(), voice.tts.settings()?).is_some() {
            return Err(Error::Input(format!("each voice needs a name of its own, and {:?} is not one", voice.name)));
        }
    }
    if by_name.is_empty() {
        return Err(Error::Input("a run needs at least one voice".into()));
    }
    let mut settings = json!({ "preset": null,
        "seed": sweep.seed,
        "conditions": sweep.conditions,
        "acoustics": acoustics.settings()?,
        "draw_one": sweep.draw_one,
        "voices": by_name,
        "accent": reader.accent,
        "lexicon_sha256": reader.lexicon.sha256(),
        "clauses_version": reuse_clauses.then_some(CLAUSES_VERSION),
        "resampler_version": audio::VERSION,
        "asr": asr.settings()?,
        "norm": Norm::Standard.to_string(),
    });
    settings["preset"] = match (reuse_clauses, is_trimmed(&settings)) {
        (false, false) => "reference",
        (true, true) => "fast",
        _ => "custom",
    }
    .into();
    Ok(settings)
}

pub fn reuses_clauses(settings: &Value) -> bool {
    !settings["clauses_version"].is_null()
}

pub fn is_trimmed(settings: &Value) -> bool {
    settings["asr"]["decoding"]["audio_context"] == "trimmed"
}

/// Refuses to put results made in two ways under one name.
pub fn require_same(run: &Run, settings: &Value) -> Result<()> {
    let found = differences(&run.settings, settings);
    if found.is_empty() {
        return Ok(());
    }
    Err(Error::Conflict(format!(
        "the run {:?} was made with other settings:\n  {}\nRepeat those settings, or start another run with --name",
        run.name,
        found.join("\n  ")
    )))
}

/// One line for each setting that differs.
pub fn differences(stored: &Value, asked: &Value) -> Vec<String> {
    let mut found = Vec::new();
    compare("", stored, asked, &mut found);
    found
}

fn compare(path: &str, stored: &Value, asked: &Value, found: &mut Vec<String>) {
    match (stored, asked) {
        _ if stored == asked => {}
        (Value::Object(a), Value::Object(b)) => {
            for key in a.keys().chain(b.keys()).collect::<BTreeSet<_>>() {
                compare(format!("{path}.{key}").trim_start_matches('.'), &stored[key], &asked[key], found);
            }
        }
        (Value::Null, Value::Object(_)) => found.push(format!("{path}: not in the run")),
        (Value::Object(_), Value::Null) => found.push(format!("{path}: in the run, but not asked for now")),
        _ => found.push(format!("{path}: was {stored}, now {asked}")),
    }
}
