//! What a run would cost, from rates measured with the built-in models (see docs/performance.md).

use std::collections::HashSet;
use std::time::Duration;

use super::context::RunContext;
use crate::audio::RATE;
use crate::mandarin::Token;
use crate::pipeline::execute::task::Source;
use crate::store::audio::AudioCache;
use crate::util::error::Result;

const SECONDS_PER_SYLLABLE: f64 = 0.22;
/// The silence before and after an utterance.
const MARGIN_SECONDS: f64 = 0.9;
const CORE_SECONDS_PER_SECOND_SPOKEN: f64 = 0.41;
const CORE_SECONDS_PER_WINDOW_HEARD: f64 = 3.0;
/// What a trimmed window costs beyond its clip's share of a full one.
const TRIMMED_MARGIN_SECONDS: f64 = 5.0;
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
    /// The utterances or clauses whose speech is not stored.
    pub to_synthesise: usize,
    /// For each take that is sure to fail, which and why.
    pub failing: Vec<String>,
    /// The cores that would be kept busy.
    pub jobs: usize,
    /// About how long it would take.
    pub time: Duration,
    /// About how much it would add to the database and its audio.
    pub disk_bytes: u64,
    /// The size of the models that it would download.
    pub download_bytes: u64,
}

impl Estimate {
    pub(crate) fn of(run: String, context: &RunContext, jobs: usize, needs_update: bool) -> Result<Self> {
        let RunContext { corpus, plan, settings, stages, audio_store, upgrade, .. } = context;
        let mut estimate =
            Self { run, jobs, rows: corpus.len(), stored: plan.done, to_make: plan.todo.len(), ..Self::default() };
        let changes = plan.changes.any().then(|| plan.changes.to_string()).into_iter().chain(upgrade.lines());
        estimate.changes = needs_update.then(|| changes.collect::<Vec<_>>().join("; "));
        let (mut core_seconds, mut kept_seconds, mut cache_keys) = (0.0, 0.0, HashSet::new());
        for takes in plan.tasks_from(0) {
            let (key, utterance) = (takes[0].key, context.utterance(takes[0].key)?);
            // The clip's length, how much of it is yet to be spoken, and whether it is stored as it is spoken.
            let (seconds, unspoken, whole) = match context.source(key, &utterance)? {
                Ok(Source::Recording(clip)) => (clip.seconds(), 0.0, false),
                Ok(Source::Text(request)) => {
                    let seconds = spoken_seconds(&context.g2p.read(&corpus.layout.to_say(&utterance))?);
                    let (mut all, mut new) = (0, 0);
                    for (form, cache_key) in request.pieces {
                        all += form.len();
                        new += if audio_store.find(&cache_key).is_none() && cache_keys.insert(cache_key) {
                            form.len()
                        } else {
                            0
                        };
                    }
                    (seconds, seconds * new as f64 / all.max(1) as f64, !request.in_clauses)
                }
                Err(failure) => {
                    let message = corpus.about(key.row as usize, " will fail:", &failure.reason);
                    estimate.failing.extend(takes.iter().map(|_| message.clone()));
                    continue;
                }
            };
            let windows = match seconds {
                _ if settings.is_trimmed() => (seconds + TRIMMED_MARGIN_SECONDS) / 30.0,
                ..=30.0 => 1.0,
                _ => seconds / 10.0,
            };
            core_seconds += takes.len() as f64 * windows * CORE_SECONDS_PER_WINDOW_HEARD
                + unspoken * CORE_SECONDS_PER_SECOND_SPOKEN;
            let conditions =
                takes.iter().map(|todo| &stages.acoustics.conditions[usize::from(todo.key.variant.condition)]);
            let own_files = conditions.filter(|condition| !(whole && condition.steps.is_empty())).count();
            kept_seconds += unspoken + own_files as f64 * seconds;
        }
        if !plan.todo.is_empty() {
            // The built-in voices share one model.
            let speech = context.voices_needed()?.into_iter().map(|voice| stages.voice(voice).tts.bytes_to_download());
            estimate.download_bytes = stages.asr.bytes_to_download() + speech.max().unwrap_or(0);
        }
        let takes = (plan.todo.len() - estimate.failing.len()) as f64;
        let audio_bytes =
            if audio_store.keeps() { kept_seconds * f64::from(RATE) * 2.0 + takes * UNUSED_BYTES } else { 0.0 };
        let cores = std::thread::available_parallelism().map_or(jobs, |cores| jobs.min(cores.get()));
        let time = Duration::from_secs_f64(core_seconds / cores as f64);
        Ok(Self {
            to_synthesise: cache_keys.len(),
            time,
            disk_bytes: (audio_bytes + takes * ROW_BYTES) as u64,
            ..estimate
        })
    }
}

fn spoken_seconds(tokens: &[Token]) -> f64 {
    let syllables = |token: &Token| match token {
        Token::Word(word) => word.len(),
        Token::Latin(letters) => letters.len(),
        _ => 0,
    };
    MARGIN_SECONDS + SECONDS_PER_SYLLABLE * tokens.iter().map(syllables).sum::<usize>() as f64
}
