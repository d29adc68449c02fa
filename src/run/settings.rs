//! A run's settings: all that decides its results, and nothing that does not.
//!
//! They are stored as JSON. A setting that is added later needs a default under which every earlier run
//! still matches, and a change to what a stored one means needs a new [`FORMAT`].

use std::ops::Not;

use mishear_audio::conditions::CLEAN;
use mishear_text::lang::{self, Accent};
use mishear_text::score::Norm;
use mishear_text::transcript::Details;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::{Map, Value, json};

use super::difference::{Difference, differences};

/// The first is not written, so that the first release's records stay as they are.
const FORMAT: u32 = 1;

/// All that decides a run's results. A run is resumed or merged only with equal settings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RunSettings {
    #[serde(skip_serializing_if = "is_first", deserialize_with = "known_format")]
    pub(crate) format: u32,
    /// Where the takes came from, if they were not spoken and heard here. Imported pairs have only `norm`. A simulated
    /// run also has `seed`, `conditions` and `simulation`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Origin>,
    /// The code of its language. The default is not written, so that runs from before there were others still match.
    #[serde(skip_serializing_if = "is_default_language")]
    pub language: String,
    /// The name of its trade between speed and likeness to OpenAI's Whisper.
    pub preset: Preset,
    /// The seed of every random draw.
    pub seed: u64,
    /// Its conditions, in the order of their names.
    pub conditions: Vec<String>,
    /// What decides the sound of the conditions. Null for a clean run.
    pub acoustics: Value,
    /// Whether each utterance has one voice and condition, drawn at random.
    pub draw_one: bool,
    /// Each voice's [settings](crate::Tts::settings), by its name.
    pub voices: Map<String, Value>,
    /// The population that its speakers are drawn from, and the column that ties rows to one. Null if it has none.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub speakers: Value,
    /// The mergers that all of its speech has.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mergers: Vec<String>,
    /// Whose readings the built-in voices use.
    pub accent: Accent,
    /// The hash of its lexicon, if it has one.
    pub lexicon_sha256: Option<String>,
    /// `Some` where utterances are joined from clauses.
    pub(crate) clauses_version: Option<u32>,
    /// Whether a long text is spoken and heard a few sentences at a time. A run that was begun without goes on so.
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) whole_sentences: bool,
    pub(crate) resampler_version: u32,
    /// The recogniser's [settings](crate::Asr::settings).
    pub asr: Value,
    /// How many hypotheses are kept for each take, or 0.
    #[serde(skip_serializing_if = "is_zero")]
    pub alternatives: usize,
    /// Whether each take's tokens are kept.
    #[serde(skip_serializing_if = "Not::not")]
    pub tokens: bool,
    /// A simulated run's error model, and the amount of noise that was asked for. Null for any other run.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub simulation: Value,
    /// The normaliser of its stored scores.
    #[serde(deserialize_with = "known_norm")]
    pub norm: Norm,
    /// Those of a later release. They are kept, and differ from any that this one asks for.
    #[serde(flatten)]
    pub(crate) unknown: Map<String, Value>,
}

/// Where a run's takes came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Origin {
    /// They were [imported](crate::Database::import_pairs).
    Pairs,
    /// They were [drawn](crate::Database::simulate) from an error model. No recogniser heard them.
    Simulated,
}

/// A trade between speed and likeness to OpenAI's Whisper.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Preset {
    /// Whole utterances are spoken, and Whisper encodes its whole window.
    Reference,
    /// With [`Job::reuse_clauses`](crate::Job::reuse_clauses) and [`Whisper::trim_encoder`](crate::Whisper::trim_encoder).
    Fast,
    /// With only one of those.
    Custom,
}

/// What a run that does not record a setting was made with.
impl Default for RunSettings {
    fn default() -> Self {
        Self {
            format: 1,
            source: None,
            language: lang::default().code().into(),
            preset: Preset::Reference,
            seed: 0,
            conditions: vec![CLEAN.into()],
            acoustics: Value::Null,
            draw_one: false,
            voices: Map::new(),
            speakers: Value::Null,
            mergers: Vec::new(),
            accent: Accent::Tw,
            lexicon_sha256: None,
            clauses_version: None,
            whole_sentences: false,
            resampler_version: 1,
            asr: Value::Null,
            alternatives: 0,
            tokens: false,
            simulation: Value::Null,
            norm: Norm::Standard1,
            unknown: Map::new(),
        }
    }
}

impl RunSettings {
    pub(crate) fn of_pairs(norm: Norm) -> Self {
        Self { source: Some(Origin::Pairs), language: norm.language().code().into(), norm, ..Self::default() }
    }

    /// As they are stored and shown, without those that do not apply.
    pub(crate) fn to_json(&self) -> Value {
        let mut json = match self.source {
            Some(source @ Origin::Pairs) => json!({ "source": source, "norm": self.norm.to_string() }),
            Some(source @ Origin::Simulated) => json!({
                "source": source, "simulation": self.simulation, "seed": self.seed, "conditions": self.conditions,
                "norm": self.norm.to_string(),
            }),
            None => json!(self),
        };
        if !is_default_language(&self.language) {
            json["language"] = self.language.as_str().into();
        }
        json
    }

    pub(crate) fn differences_from(&self, stored: &Self) -> Vec<Difference> {
        differences(&stored.to_json(), &self.to_json())
    }

    pub(crate) fn details(&self) -> Details {
        Details::new(self.alternatives, self.tokens)
    }

    /// Whether each utterance is said by one speaker of a population.
    pub fn has_speakers(&self) -> bool {
        self.speakers.is_object()
    }

    /// Whether utterances are joined from clauses.
    pub fn reuses_clauses(&self) -> bool {
        self.clauses_version.is_some()
    }
}

fn is_default_language(code: &str) -> bool {
    code == lang::default().code()
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

fn is_first(format: &u32) -> bool {
    *format == 1
}

fn too_new<E: de::Error>(what: String) -> E {
    E::custom(format!("a run has {what}, which this version of mishear does not know; upgrade it"))
}

fn known_format<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let format = u32::deserialize(deserializer)?;
    if format <= FORMAT { Ok(format) } else { Err(too_new(format!("settings in format {format}"))) }
}

fn known_norm<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Norm, D::Error> {
    let name = String::deserialize(deserializer)?;
    name.parse().map_err(|_| too_new(format!("the normaliser {name}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(json: &str) -> Result<RunSettings, String> {
        serde_json::from_str(json).map_err(|cause| cause.to_string())
    }

    #[test]
    fn a_setting_that_a_run_does_not_record_matches_its_default_and_no_other_value() {
        let stored = read(r#"{"seed": 18446744073709551615}"#).unwrap();
        let asked = RunSettings { seed: u64::MAX, ..RunSettings::default() };
        assert!(asked.differences_from(&stored).is_empty());
        let found = RunSettings { draw_one: true, ..asked }.differences_from(&stored);
        assert_eq!(found.iter().map(ToString::to_string).collect::<Vec<_>>(), ["draw_one: was false, now true"]);
    }

    #[test]
    fn a_later_releases_settings_are_never_taken_for_ours() {
        let stored = read(r#"{"beams": 5}"#).unwrap();
        assert_eq!(RunSettings::default().differences_from(&stored)[0].path, ["beams"]);
        assert_eq!(stored.to_json()["beams"], 5);
        for json in [r#"{"format": 2}"#, r#"{"norm": "standard@9"}"#] {
            assert!(read(json).unwrap_err().contains("upgrade"), "{json}");
        }
    }
}
