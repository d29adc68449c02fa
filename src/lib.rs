//! Turns clean Chinese or English text into what a speech recogniser would have heard, and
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
//! | speak as people do, or as those of your recordings do | [`Job::speakers`], [`Population`], [`Calibration`] |
//! | read runs and takes | [`Database::runs`], [`Database::takes`] |
//! | measure the noise | [`Database::audit`], [`Database::compare`], [`Score::of`], [`align`] |
//! | write a noisy set | [`Database::export`] |
//! | share a run among machines | [`Job::shard`] and [`Database::merge`], or [`Job::queue`] and [`Worker`] |
//! | use another voice or recogniser | [`Voice`], [`Recogniser`], [`Tts`], [`Asr`] |
//! | add a language, a file format or a kind of recogniser | [`extend`] |
//! | measure what the noise costs a model | [`eval`] |
//! | run a whole study from one file, or make an export again | [`Experiment`], [`Reproduction`] |
//! | work with the COR benchmark, or with Observe-to-Believe | [`cor`], [`belief`] |
//!
//! Every future is `Send` and needs a tokio runtime. Warnings are logged through `tracing`.
#![warn(missing_docs)]
#![cfg_attr(
    not(all(feature = "queue", feature = "cor", feature = "belief")),
    allow(dead_code, unused_imports, reason = "the layers below keep what only a feature uses")
)]

// The command line names the library as a user's program does, which a test checks.
#[cfg(feature = "cli")]
extern crate self as mishear;

// Each module imports only from those below it, which a test checks.
#[doc(hidden)]
#[cfg(feature = "cli")]
#[allow(unreachable_patterns, clippy::field_reassign_with_default, reason = "it is written as a user's program is")]
pub mod cli;
#[cfg(all(feature = "cor", any(test, feature = "__fuzz")))]
#[doc(hidden)]
pub mod fuzz;

mod study;

mod api;
pub mod extend;

mod tasks;

pub mod eval;

mod llm;

mod calibrate;

mod job;

#[cfg(feature = "queue")]
mod queue;

mod pipeline;

mod simulate;

mod audit;
mod export;

mod noisy;

mod store;

mod speakers;

mod asr;
mod tts;

mod engine;

mod run;

mod build_info;
pub mod log;

/// Results as people read them: one [`Report`](report::Report), rendered for a terminal, Markdown, LaTeX or HTML, and figures.
pub mod report {
    pub use mishear_report::{Figure, Page, Report, Table, counted, printable, rate};
}

pub use api::{
    AuditOptions, Check, ImportOptions, Pronunciation, Removal, RunSummary, SimulateOptions, Speech, Takes, diagnose,
};
pub use asr::{Asr, Device, HttpAsr, Recogniser, RecogniserOptions, Whisper};
pub use audit::compare::{CompareOptions, Comparison};
pub use audit::{Audit, Figures};
pub use build_info::version;
pub use calibrate::{Calibrated, Calibration};
pub use engine::Capabilities;
pub use export::{ExportOptions, FlaggedTakes};
pub use job::Job;
pub use llm::{Chat, RequestCount, Temperature};
pub use mishear_audio::Audio;
pub use mishear_base::error::{Error, Result};
pub use mishear_base::http::Endpoint;
pub use mishear_base::output::Output;
pub use mishear_base::{Message, Remedy};
pub use mishear_corpus::{Corpus, LostSpans, Pairs, ReadOptions};
pub use mishear_text::lang::Accent;
pub use mishear_text::score::stats::Statistic;
pub use mishear_text::score::steps::{align, align_errors};
pub use mishear_text::score::{AlignmentStep, ErrorUnit, Norm, Score, Severity, Thresholds};
pub use mishear_text::transcript::{Alternative, Details, Token, Transcript, Word};
pub use noisy::Script;
pub use pipeline::merge::{MergeOptions, Merged};
pub use pipeline::plan::estimate::Estimate;
#[cfg(feature = "queue")]
pub use queue::Worker;
pub use run::{Failure, Origin, Outcome, Preset, Progress, Resources, RunSettings, Scoring, Status, Take};
pub use simulate::ErrorModel;
pub use speakers::Population;
pub use store::{Database, Filter, Pair};
pub use study::{Experiment, ExperimentOutcome, Machine, Reproduced, Reproduction};
#[cfg(feature = "belief")]
pub use tasks::belief;
#[cfg(feature = "cor")]
pub use tasks::cor;
pub use tts::{Manner, SpeechDevice, SpeechRuntime, Spoken, Tts, Voice};

#[cfg(all(doctest, feature = "queue"))]
#[doc = include_str!("../docs/library.md")]
struct LibraryGuide;
