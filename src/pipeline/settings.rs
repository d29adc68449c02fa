//! A run's settings: all that decides its results, and nothing that does not.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::script::CLAUSES_VERSION;
use super::stages::Stages;
use super::sweep::Sweep;
use crate::audio;
use crate::error::{Error, Result};
use crate::mandarin::Reader;
use crate::store::Run;

pub fn of(stages: &Stages, reader: &Reader, reuse_clauses: bool, sweep: &Sweep) -> Result<Value> {
    let mut settings = json!({
        "preset": null,
        "seed": sweep.seed,
        "conditions": sweep.conditions,
        "acoustics": null,
        "draw_one": sweep.draw_one,
        "voices": null,
        "accent": reader.accent,
        "lexicon_sha256": reader.lexicon.sha256(),
    });
    set_stages(&mut settings, stages, reuse_clauses)?;
    Ok(settings)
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
    describe_differences(stored, asked, |stored, asked| match (stored, asked) {
        (Value::Null, Value::Object(_)) => "not in the run".into(),
        (Value::Object(_), Value::Null) => "in the run, but not asked for now".into(),
        _ => format!("was {stored}, now {asked}"),
    })
}

/// For each setting that differs, its path and what `describe` says of its two values.
pub fn describe_differences(a: &Value, b: &Value, describe: fn(&Value, &Value) -> String) -> Vec<String> {
    let (mut found, mut left) = (Vec::new(), vec![(String::new(), a, b)]);
    while let Some((path, a, b)) = left.pop() {
        match (a, b) {
            _ if a == b => {}
            (Value::Object(one), Value::Object(other)) => {
                let keys: BTreeSet<_> = one.keys().chain(other.keys()).collect();
                left.extend(keys.into_iter().rev().map(|key| (format!("{path}.{key}"), &a[key], &b[key])));
            }
            _ => found.push(format!("{}: {}", path.trim_start_matches('.'), describe(a, b))),
        }
    }
    found
}
