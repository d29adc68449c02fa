//! What a run would cost: how much work it has, and how fast this machine does it.

mod rates;
mod work;

use std::time::Duration;

use mishear_audio::RATE;
use mishear_base::error::Result;
use mishear_base::threads::cores;

use super::context::RunContext;
use crate::store::audio::AudioCache;
use rates::Rates;
use work::Work;

/// A take's rows in the database, and its files' unused blocks.
const ROW_BYTES: f64 = 1000.0;
const UNUSED_BYTES: f64 = 6000.0;

/// What a job would cost. [`Job::estimate`](crate::Job::estimate) makes one.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Estimate {
    /// The run's name.
    pub run: String,
    /// The rows of its corpus.
    pub rows: usize,
    /// How the corpus and the engines differ from the run's, where that needs an [update](crate::Job::update).
    pub changes: Option<String>,
    /// The takes that are stored, and stay.
    pub stored: u64,
    /// The takes to make.
    pub to_make: usize,
    /// The utterances or clauses whose speech is not stored. It is an estimate if the job [is sampled](Self::sampled).
    pub to_synthesise: usize,
    /// For each take that is sure to fail, which and why. Outside the sample, only rows that cannot be read are listed.
    pub failing: Vec<String>,
    /// For a large job: how many of its utterances were worked out in full, to stand for the rest.
    pub sampled: Option<usize>,
    /// The cores that the job asks for.
    pub jobs: usize,
    /// Those of them that this machine has.
    pub cores: usize,
    /// About how long it would take on this machine.
    pub time: Duration,
    /// About how long it would take if this machine had as many cores as the job asks for.
    pub time_with_all_cores: Duration,
    /// Where each stage's speed is from, in words: a trial on this machine, or a typical figure and why.
    pub rates: Vec<String>,
    /// About how much it would add to the database and its audio.
    pub disk_bytes: u64,
    /// The size of the models that it would download.
    pub download_bytes: u64,
}

impl Estimate {
    /// `is_local` unless the work is for a queue's workers.
    pub(crate) fn of(
        run: String,
        context: &RunContext,
        jobs: usize,
        is_local: bool,
        needs_update: bool,
    ) -> Result<Self> {
        let RunContext { corpus, plan, stages, audio_store, upgrade, .. } = context;
        let (work, cores) = (Work::of(context)?, jobs.min(cores()));
        // The built-in voices share one model.
        let voices = work.voices.iter().map(|&voice| stages.voice(voice).tts.bytes_to_download()).max();
        let download_bytes =
            if plan.todo.is_empty() { 0 } else { stages.asr.bytes_to_download() + voices.unwrap_or(0) };
        let rates = Rates::find(context, &work, cores, is_local, download_bytes > 0);
        let takes = (plan.todo.len() - work.failing.len()) as f64;
        let audio_bytes =
            if audio_store.keeps() { work.kept_seconds * f64::from(RATE) * 2.0 + takes * UNUSED_BYTES } else { 0.0 };
        let changes = plan.changes.any().then(|| plan.changes.to_string()).into_iter().chain(upgrade.lines());
        Ok(Self {
            run,
            rows: corpus.len(),
            changes: needs_update.then(|| changes.collect::<Vec<_>>().join("; ")),
            stored: plan.done,
            to_make: plan.todo.len(),
            to_synthesise: work.pieces,
            sampled: work.sampled,
            jobs,
            cores,
            time: rates.time(&work, cores),
            time_with_all_cores: rates.time(&work, jobs),
            rates: rates.describe(&work),
            disk_bytes: (audio_bytes + takes * ROW_BYTES) as u64,
            download_bytes,
            failing: work.failing,
        })
    }
}
