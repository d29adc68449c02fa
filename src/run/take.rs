//! What became of one take: a transcript with its score, or a failure.

use serde::{Deserialize, Serialize};

use crate::score::Score;

#[derive(Serialize, Deserialize)]
pub struct Take {
    pub asr_text: String,
    #[serde(with = "Counts")]
    pub score: Score,
    pub flags: Vec<String>,
    /// `None` for a pair that was made elsewhere.
    pub heard: Option<Heard>,
}

/// Keeps serde out of the public type.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Score")]
struct Counts {
    errors: u64,
    ref_chars: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Heard {
    /// `None` where audio is not kept.
    pub audio_sha256: Option<String>,
    /// The other stored clips that the audio was made from.
    pub speech: Vec<String>,
    pub seconds: f64,
    pub backend: String,
    /// What the condition drew at random.
    pub draws: Option<serde_json::Value>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Failure {
    /// `read`, `score`, `speak`, `condition`, `transcribe` or `queue`.
    pub stage: String,
    pub reason: String,
}
