//! The settings that decide what Whisper writes for a clip.

use mishear_base::Remedy::{WhisperBeamSize, WhisperPrompt};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_text::lang::{self, Language};
use mishear_text::transcript::Details;
use serde_json::{Value, json};

use super::vocabulary::LONGEST_PROMPT;

const WIDEST_BEAM: usize = 20;
/// In characters. A text of more is over the limit in tokens too, unless it is no language.
const LONGEST_PROMPT_TEXT: usize = 20 * LONGEST_PROMPT;

#[derive(Clone)]
pub struct Decoding {
    pub language: &'static dyn Language,
    /// Whether only as much of the 30 s window is encoded as the clip needs.
    pub trimmed: bool,
    /// With 1 it is greedy.
    pub beam_size: usize,
    /// Text that Whisper takes to have come before the clip. It may be empty.
    pub prompt: String,
    /// Whether Whisper writes timestamps between its segments. They are never part of a transcript.
    pub timestamps: bool,
    pub details: Details,
}

impl Default for Decoding {
    fn default() -> Self {
        let (language, prompt, details) = (lang::default(), String::new(), Details::default());
        Self { language, trimmed: false, beam_size: 1, prompt, timestamps: true, details }
    }
}

impl Decoding {
    pub fn check(&self) -> Result<()> {
        if !(1..=WIDEST_BEAM).contains(&self.beam_size) {
            return Err(Error::Input(message!(
                "{WhisperBeamSize} is {}, but must be from 1 to {WIDEST_BEAM}",
                self.beam_size
            )));
        }
        match self.prompt.chars().count() {
            length if length > LONGEST_PROMPT_TEXT => Err(too_long(length, "characters")),
            _ if self.prompt.contains('\0') => Err(Error::Input(message!("{WhisperPrompt} has a NUL character"))),
            _ => Ok(()),
        }
    }

    /// As a run records it. A setting that has its default is left out, so that older runs match.
    pub fn to_json(&self) -> Value {
        let mut json = json!({
            "language": self.language.whisper_code(),
            "strategy": if self.beam_size > 1 { "beam" } else { "greedy" },
            "temperature": 0,
            "fallback": false,
            "suppress_non_speech_tokens": true,
            "audio_context": if self.trimmed { "trimmed" } else { "full" },
        });
        let (own, default) = (self.optional().into_iter(), Self::default().optional());
        own.zip(default).filter(|(own, default)| own != default).for_each(|((name, value), _)| json[name] = value);
        json
    }

    /// What [`to_json`](Self::to_json) recorded, but for the language.
    pub fn recorded(json: &Value) -> Self {
        Self {
            trimmed: json["audio_context"] == "trimmed",
            beam_size: json["beam_size"].as_u64().unwrap_or(1) as usize,
            prompt: json["prompt"].as_str().unwrap_or_default().into(),
            timestamps: json["timestamps"] != false,
            ..Self::default()
        }
    }

    fn optional(&self) -> [(&'static str, Value); 3] {
        [
            ("beam_size", self.beam_size.into()),
            ("prompt", self.prompt.trim().into()),
            ("timestamps", self.timestamps.into()),
        ]
    }
}

pub fn too_long(length: usize, units: &str) -> Error {
    Error::Input(message!("{WhisperPrompt} has {length} {units}, but Whisper takes at most {LONGEST_PROMPT} tokens"))
}
