//! Turns clean Traditional Chinese text into what a speech recogniser would have heard, and
//! measures the damage.
//!
//! A [`Job`] speaks each row of a [`Corpus`], transcribes it with Whisper, scores it and keeps the
//! [`Pair`] in a [`Database`]. Models are downloaded on first use.
//!
//! ```no_run
#![doc = include_str!("../examples/quickstart.rs")]
//! ```
//!
//! Implement [`Tts`] for another voice, or [`Asr`] for another recogniser. [`Worker`]s share a job
//! among machines.

// Each module imports only from those below it, which a test checks.
#[doc(hidden)]
pub mod cli;
#[cfg(any(test, feature = "__fuzz"))]
#[doc(hidden)]
pub mod fuzz;

mod tasks;

mod job;

mod queue;

mod pipeline;

mod audit;
mod export;

mod report;

mod store;

mod asr;
mod augment;
mod tts;

mod corpus;

mod run;

mod score;

mod audio;

mod mandarin;

mod models;

mod util;

pub use asr::{Asr, Device, Whisper};
pub use audio::Audio;
pub use corpus::{Corpus, ReadOptions};
pub use job::Job;
pub use mandarin::Accent;
pub use queue::Worker;
pub use run::{Outcome, Progress, Status};
pub use score::{Norm, Score, Severity};
pub use store::{Database, Pair};
pub use tts::{Spoken, Tts, Voice};
pub use util::error::{Error, Result};
