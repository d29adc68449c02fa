//! What a run would cost, from rates measured with the built-in models (see docs/performance.md).

use std::collections::HashSet;
use std::time::Duration;

use super::settings;
use super::stages::{self, Stages};
use crate::audio::RATE;
use crate::error::{Error, Result};
use crate::mandarin::Token;

const SECONDS_PER_SYLLABLE: f64 = 0.22;
/// The silence before and after an utterance.
const MARGIN_SECONDS: f64 = 0.9;
const CORE_SECONDS_PER_SECOND_SPOKEN: f64 = 0.45;
const CORE_SECONDS_PER_WINDOW_HEARD: f64 = 2.6;
/// What a trimmed window costs beyond its clip's share of a full one.
const TRIMMED_MARGIN_SECONDS: f64 = 5.0;
/// A take's rows in the database, and its files' unused blocks.
const ROW_BYTES: f64 = 1000.0;
const UNUSED_BYTES: f64 = 6000.0;

#[derive(Default)]
pub struct Estimate {
    pub run: String,
    pub rows: usize,
    /// How the corpus differs from the run's, if it does.
    pub changes: Option<String>,
    pub stored: u64,
    pub to_make: usize,
    pub to_synthesise: usize,
    /// Each row that is sure to fail, with the reason.
    pub failing: Vec<(String, String)>,
    pub jobs: usize,
    pub time: Duration,
    pub disk_bytes: u64,
    pub download_bytes: u64,
}

impl Estimate {
    pub(super) fn of(run: String, stages: &Stages, jobs: usize) -> Result<Self> {
        let plan = &stages.plan;
        let mut estimate = Self {
            run,
            jobs,
            rows: stages.corpus.len(),
            stored: plan.done,
            to_make: plan.todo.len(),
            ..Self::default()
        };
        estimate.changes = plan.changes.any().then(|| plan.changes.to_string());
        let (mut core_seconds, mut bytes, mut recipes) = (0.0, 0.0, HashSet::new());
        for &todo in &plan.todo {
            let utterance = stages.corpus.utterance(todo.row);
            // The clip's length, and how much of it is yet to be spoken.
            let clip = stages::check(&utterance).and_then(|()| {
                let Some(voice) = stages.voice(todo) else {
                    return Ok((stages.recording(todo, &utterance)?.seconds(), 0.0));
                };
                let seconds = spoken_seconds(&stages.reader.read(&stages.corpus.layout.to_say(&utterance))?);
                let script = stages.script(voice, &utterance)?;
                let pieces = script.pieces.into_iter();
                let new =
                    pieces.filter(|(_, recipe)| stages.shelf.find(recipe).is_none() && recipes.insert(recipe.clone()));
                Ok((
                    seconds,
                    seconds * new.map(|(form, _)| form.len()).sum::<usize>() as f64 / script.spoken.form.len() as f64,
                ))
            });
            let (seconds, unspoken) = match clip {
                Err(Error::Take(reason)) => {
                    estimate.failing.push((utterance.id, reason));
                    continue;
                }
                clip => clip?,
            };
            let windows = match seconds {
                _ if settings::is_trimmed(&stages.settings) => (seconds + TRIMMED_MARGIN_SECONDS) / 30.0,
                ..=30.0 => 1.0,
                _ => seconds / 10.0,
            };
            core_seconds += windows * CORE_SECONDS_PER_WINDOW_HEARD + unspoken * CORE_SECONDS_PER_SECOND_SPOKEN;
            let is_assembled = todo.variant.voice.is_none()
                || !stages.acoustics.conditions[usize::from(todo.variant.condition)].steps.is_empty()
                || settings::reuses_clauses(&stages.settings);
            let stored = unspoken + if is_assembled { seconds } else { 0.0 };
            bytes += if stages.shelf.keeps() { stored * f64::from(RATE) * 2.0 + UNUSED_BYTES } else { 0.0 } + ROW_BYTES;
        }
        if !plan.todo.is_empty() {
            // The built-in voices share one model.
            let speech = stages.voices_needed()?.iter().map(|voice| voice.tts.bytes_to_download()).max();
            estimate.download_bytes = stages.asr.bytes_to_download() + speech.unwrap_or(0);
        }
        let cores = std::thread::available_parallelism().map_or(jobs, |cores| jobs.min(cores.get()));
        let time = Duration::from_secs_f64(core_seconds / cores as f64);
        Ok(Self { to_synthesise: recipes.len(), time, disk_bytes: bytes as u64, ..estimate })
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
