//! How much speech a plan has to make and to hear.
//!
//! Working out a pronunciation is slow, so for a large plan it is done only for a sample. Every row's text is still
//! read, because no sample can tell how often texts and clauses repeat.

use std::collections::{BTreeSet, HashSet};
use std::hash::{BuildHasher, RandomState};

use mishear_base::error::Result;
use mishear_base::random::Random;
use mishear_corpus::Utterance;

use crate::asr::Whisper;
use crate::pipeline::execute::synthesis::{SynthesisRequest, clauses};
use crate::pipeline::execute::task::{Key, SpeechSource};
use crate::pipeline::plan::context::{RunContext, check};
use crate::pipeline::plan::todo::Todo;

/// About how many tasks a sample has.
const SAMPLE: usize = 2000;
/// The silence before and after each piece that is synthesised.
const MARGIN_SECONDS: f64 = 0.9;
/// What a trimmed window costs beyond its clip's share of a full one.
const TRIMMED_MARGIN_SECONDS: f64 = 5.0;

/// One task that was worked out in full.
#[derive(Clone, Copy)]
pub struct Sampled {
    pub key: Key,
    pub seconds: f64,
    /// The length of its pieces, with their margins, if all were synthesised.
    pub speech: f64,
    /// The cost of hearing it once, in Whisper's windows of 30 s.
    pub windows: f64,
}

#[derive(Default)]
pub struct Work {
    /// The utterances or clauses to synthesise, their length in seconds, and their voices.
    pub pieces: usize,
    pub speech: f64,
    pub voices: BTreeSet<u16>,
    pub windows: f64,
    /// The length of the audio to store.
    pub kept_seconds: f64,
    pub failing: Vec<String>,
    pub sample: Vec<Sampled>,
    /// The size of the sample, unless it is the whole plan.
    pub sampled: Option<usize>,
}

/// Pieces of text, and their characters.
#[derive(Default)]
struct Texts {
    pieces: f64,
    characters: f64,
}

/// What a pass over the plan adds up.
#[derive(Default)]
struct Survey {
    /// Of the sample alone.
    work: Work,
    missing_keys: HashSet<String>,
    /// The sample's pieces that are not stored, repeats included.
    missing_pieces: f64,
    syllable_seconds: f64,
    sample: Texts,
    /// Of the whole plan, with each piece counted once.
    distinct: Texts,
    hashes: HashSet<u64>,
}

impl Work {
    pub fn of(context: &RunContext) -> Result<Self> {
        let (tasks, mut random) = (context.plan.tasks_from(0).count(), Random::new(0, "estimate"));
        let (mut survey, hasher, mut readable, mut sampled) = (Survey::default(), RandomState::new(), 0, 0);
        for takes in context.plan.tasks_from(0) {
            let (key, utterance) = (takes[0].key, context.utterance(takes[0].key)?);
            if let Err(cause) = check(&utterance) {
                survey.fail(context, takes, &cause.to_string());
                continue;
            }
            let text = context.corpus.layout.to_say(&utterance);
            let pieces = match key.variant.voice {
                None => Vec::new(),
                Some(_) if context.settings.reuses_clauses() => clauses(&text),
                Some(_) => vec![&*text],
            };
            for piece in &pieces {
                // A speaker says a text anew each time.
                let row = context.settings.has_speakers().then_some(key.row);
                if survey.hashes.insert(hasher.hash_one((key.variant.voice, piece, row))) {
                    survey.distinct.add(piece);
                }
            }
            readable += 1;
            if random.below(tasks) < SAMPLE || sampled == 0 {
                sampled += 1;
                pieces.iter().for_each(|piece| survey.sample.add(piece));
                survey.work_out(context, takes, &utterance)?;
            }
        }
        let mut work = if sampled < readable { survey.scaled(sampled, readable) } else { survey.work };
        work.kept_seconds += work.speech;
        Ok(work)
    }
}

impl Texts {
    fn add(&mut self, piece: &str) {
        self.pieces += 1.0;
        self.characters += piece.chars().count() as f64;
    }
}

impl Survey {
    fn fail(&mut self, context: &RunContext, takes: &[Todo], reason: &str) {
        let message = context.corpus.about(takes[0].key.row as usize, " will fail:", reason);
        self.work.failing.extend(takes.iter().map(|_| message.clone()));
    }

    fn work_out(&mut self, context: &RunContext, takes: &[Todo], utterance: &Utterance) -> Result<()> {
        let key = takes[0].key;
        let (seconds, speech, is_stored_as_spoken, parts) = match context.source(key, utterance)? {
            Ok(SpeechSource::Recording(clip)) => (clip.seconds(), 0.0, false, 1.0),
            Ok(SpeechSource::Text(request)) => {
                let (text, manner) = (context.corpus.layout.to_say(utterance), context.sweep.manner(utterance));
                let pauses = clauses(&text).len() as f64 - 1.0 + manner.hesitation * text.chars().count() as f64 / 2.0;
                let seconds = context.front_end.seconds(&text)? / manner.pace + pauses * manner.pause;
                self.add_speech(context, key, &request, seconds);
                let margins = MARGIN_SECONDS * request.pieces.len() as f64;
                (seconds + MARGIN_SECONDS, seconds + margins, request.is_one_piece(), request.parts.len() as f64)
            }
            Err(failure) => {
                self.fail(context, takes, &failure.reason);
                return Ok(());
            }
        };
        let windows = match seconds {
            _ if Whisper::is_trimmed(&context.settings.asr) => (seconds + parts * TRIMMED_MARGIN_SECONDS) / 30.0,
            _ if parts > 1.0 => parts,
            ..=30.0 => 1.0,
            _ => seconds / 10.0,
        };
        let is_clean = |todo: &&Todo| {
            context.stages.acoustics.conditions[usize::from(todo.key.variant.condition)].steps.is_empty()
        };
        let own_files = takes.len() - takes.iter().filter(|todo| is_stored_as_spoken && is_clean(todo)).count();
        self.work.windows += takes.len() as f64 * windows;
        self.work.kept_seconds += own_files as f64 * seconds;
        self.work.sample.push(Sampled { key, seconds, speech, windows });
        Ok(())
    }

    fn add_speech(&mut self, context: &RunContext, key: Key, request: &SynthesisRequest, seconds: f64) {
        self.syllable_seconds += seconds;
        let length: usize = request.pieces.iter().map(|(form, _)| form.len()).sum();
        for (form, cache_key) in request.pieces.iter().filter(|(_, key)| context.audio_store.find(key).is_none()) {
            self.missing_pieces += 1.0;
            if self.missing_keys.insert(cache_key.clone()) {
                self.work.pieces += 1;
                self.work.speech += MARGIN_SECONDS + seconds * form.len() as f64 / length.max(1) as f64;
                self.work.voices.extend(key.variant.voice);
            }
        }
    }

    fn scaled(self, sampled: usize, all: usize) -> Work {
        let Self { work, missing_pieces, syllable_seconds, sample, distinct, .. } = self;
        let (scale, missing) = (all as f64 / sampled as f64, (missing_pieces / sample.pieces.max(1.0)).min(1.0));
        let seconds = distinct.characters * syllable_seconds / sample.characters.max(1.0);
        Work {
            pieces: (missing * distinct.pieces).round() as usize,
            speech: missing * (seconds + MARGIN_SECONDS * distinct.pieces),
            windows: work.windows * scale,
            kept_seconds: work.kept_seconds * scale,
            sampled: Some(sampled),
            ..work
        }
    }
}
