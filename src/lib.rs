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
//! | to | call |
//! |---|---|
//! | make a run, or see what it would cost | [`Job::run`], [`Job::estimate`] |
//! | make a run of pairs that you have | [`Database::import_pairs`] |
//! | draw errors like a run's, with no speech | [`Database::learn`], [`Database::simulate`] |
//! | read runs and takes | [`Database::runs`], [`Database::takes`] |
//! | measure the noise | [`Database::audit`], [`Database::compare`], [`Score::of`], [`align`] |
//! | write a noisy set | [`Database::export`] |
//! | share a run among machines | [`Job::shard`] and [`Database::merge`], or [`Job::queue`] and [`Worker`] |
//! | use another voice or recogniser | [`Tts`], [`Asr`], [`HttpAsr`] |
//! | measure what the noise costs a model | [`eval`] |
//! | work with the COR benchmark, or with Observe-to-Believe | [`cor`], [`belief`] |
//!
//! Every future is `Send` and needs a tokio runtime. Warnings are logged through `tracing`.
#![warn(missing_docs)]

// The command line is also compiled in the binary, where it can see nothing but the public API.
extern crate self as mishear;

// Each module imports only from those below it, which a test checks.
#[doc(hidden)]
#[allow(unreachable_patterns, clippy::field_reassign_with_default, reason = "`non_exhaustive` binds only the binary")]
pub mod cli;
#[cfg(any(test, feature = "__fuzz"))]
#[doc(hidden)]
pub mod fuzz;

mod api;

mod tasks;

pub mod eval;

mod llm;

mod job;

mod queue;

mod pipeline;

mod simulate;

mod audit;
mod export;

pub mod report;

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

pub use api::{
    AuditOptions, Check, ImportOptions, Pairs, Pronunciation, Removal, RunSummary, SimulateOptions, Speech, Takes,
    diagnose,
};
pub use asr::{Asr, Device, HttpAsr, Whisper};
pub use audio::Audio;
pub use audit::compare::{CompareOptions, Comparison};
pub use audit::{Audit, Figures};
pub use corpus::{Corpus, LostSpans, ReadOptions};
pub use export::{ExportOptions, FlaggedTakes};
pub use job::Job;
pub use llm::{Chat, RequestCount, Temperature};
pub use mandarin::Accent;
#[doc(hidden)]
pub use mandarin::polyphone_features;
pub use pipeline::merge::{MergeOptions, Merged};
pub use pipeline::plan::estimate::Estimate;
pub use queue::Worker;
pub use run::{Failure, Origin, Outcome, Preset, Progress, Resources, RunSettings, Scoring, Status, Take, Transcript};
pub use score::stats::Statistic;
pub use score::steps::align;
pub use score::{AlignmentStep, ErrorUnit, Norm, Score, Severity, Thresholds};
pub use simulate::ErrorModel;
pub use store::{Database, Filter, Pair};
pub use tasks::{belief, cor};
pub use tts::{SpeechDevice, Spoken, Tts, Voice};
pub use util::error::{Error, Result};
pub use util::output::Output;
pub use util::service::Endpoint;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryGuide;
