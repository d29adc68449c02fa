//! What became of one take: a transcript with its score, or a failure.

use std::path::PathBuf;

use mishear_text::score::{Norm, Score};
use mishear_text::transcript::{Alternative, Token, Word};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// One text in one voice, under one condition. It has a transcript, or a failure, or is still to make.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Take {
    /// The id of its row.
    pub id: String,
    /// Its row's place in the corpus, from 1.
    pub position: u64,
    /// Every cell of its row, by column.
    pub row: Map<String, Value>,
    /// The column that the text came from, where its row has several.
    pub text_column: Option<String>,
    /// The clean text.
    pub text: String,
    /// The recording that stands in for speech, as its row names it.
    pub recording: Option<String>,
    /// Where nothing is synthesised, what its row has in a column `voice`, if anything.
    pub voice: Option<String>,
    /// What is done to the audio: `clean` if nothing.
    pub condition: String,
    /// The raw transcript. `None` if the take has failed or is still to make.
    pub asr_text: Option<String>,
    /// In a run with [`Job::tokens`](crate::Job::tokens), the transcript in whole characters or words.
    pub tokens: Vec<Word>,
    /// In a run with [`Job::alternatives`](crate::Job::alternatives), the recogniser's hypotheses, best first.
    pub alternatives: Vec<Alternative>,
    /// The transcript's score, under [`norm`](Self::norm).
    pub score: Option<Score>,
    /// The normaliser that its run was made with.
    pub norm: Norm,
    /// Warnings such as `looping` and `unspoken`.
    pub flags: Vec<String>,
    /// The WAV file that the recogniser heard, if it was kept.
    pub audio: Option<PathBuf>,
    /// The length of that audio.
    pub seconds: Option<f64>,
    /// The compute backend that the recogniser ran on.
    pub backend: Option<String>,
    /// What the condition drew at random, and under `speaker` any speaker's name and habits.
    pub draws: Option<Value>,
    /// Why it failed, if it did.
    pub failure: Option<Failure>,
}

/// A finished take on its way to the database.
#[derive(Serialize, Deserialize)]
pub struct NewTake {
    pub asr_text: String,
    pub score: Score,
    pub flags: Vec<String>,
    /// `None` for a pair that was made elsewhere, or simulated.
    pub heard: Option<Hearing>,
}

#[derive(Serialize, Deserialize)]
pub struct Hearing {
    /// `None` where audio is not kept.
    pub audio_sha256: Option<String>,
    /// The other stored clips that the audio was made from.
    pub speech: Vec<String>,
    pub seconds: f64,
    pub backend: String,
    /// What the condition drew at random.
    pub draws: Option<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tokens: Vec<Token>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<Alternative>,
}

/// Why a take could not be made.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// `read`, `score`, `speak`, `condition`, `transcribe` or `queue`.
    pub stage: String,
    /// The cause, in words.
    pub reason: String,
}
