//! The engines' work on a task, in three blocking stages: speak, apply a condition, hear.
//! They know nothing of the corpus or the database, so they can run on another machine.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use mishear_audio::conditions::StepKind;
use mishear_audio::{Clip, RATE};
use mishear_base::error::{Error, Result};
use mishear_base::threads::{self, panic_message};
use mishear_report::counted;
use mishear_text::score::{Norm, Score};
use mishear_text::transcript::{Details, Transcript};
use serde_json::{Value, json};

use super::acoustics::Acoustics;
use super::clock::Clock;
use super::jobs::Jobs;
use super::task::{SpeechSource, Variant};
use super::transcripts;
use crate::asr::Asr;
use crate::build_info;
use crate::run::{Failure, Hearing, NewTake};
use crate::store::audio::AudioCache;
use crate::tts::Voice;

pub struct Stages {
    /// In the order of their names.
    pub voices: Vec<Voice>,
    pub acoustics: Acoustics,
    pub asr: Arc<dyn Asr>,
    pub details: Details,
    pub norm: Norm,
    pub clock: Clock,
}

/// Speech or a take's audio, and what is known of it.
#[derive(Clone)]
pub struct Sound {
    pub clip: Clip,
    /// Where each part of a passage starts, after the first.
    cuts: Vec<usize>,
    /// Its hash, once it is kept.
    sha256: Option<String>,
    /// The stored speech that it was made from.
    speech: Vec<String>,
    flags: Vec<String>,
    draws: Option<Value>,
}

/// The inner error fails one take. The outer one stops the run.
pub type Attempt<T> = Result<Result<T, Failure>>;

impl Stages {
    pub fn voice(&self, index: u16) -> &Voice {
        &self.voices[usize::from(index)]
    }

    /// `speaks` is whether any voice has something to say.
    pub fn jobs(&self, asked: Option<usize>, speaks: bool) -> Jobs {
        Jobs::new(asked, speaks, self.asr.capabilities())
    }

    /// Loads the recogniser and these voices, and returns the recogniser's backend.
    pub fn load(&self, voices: &BTreeSet<u16>, cache: &dyn AudioCache, jobs: usize) -> Result<String> {
        let load = || {
            let load_voices = || voices.iter().try_for_each(|&voice| self.voice(voice).tts.load());
            let is_on_cpu = |&voice: &u16| self.voice(voice).tts.compute_backend().is_none_or(|name| name == "cpu");
            // On a GPU, a voice takes its share of the memory that the recogniser has left.
            let (backend, loaded) = match voices.iter().all(is_on_cpu) {
                true => threads::join(|| self.asr.load(), load_voices),
                false => (Ok(self.asr.load()?), load_voices()),
            };
            let backend = backend?;
            loaded?;
            self.acoustics.talk(cache, jobs).map(|_| backend)
        };
        self.clock.time(|times| &mut times.loading, load)
    }

    /// What a run records of whoever worked on it.
    pub fn build(&self, backend: &str) -> Value {
        let voices = self.voices.iter().filter_map(|voice| Some((&voice.name, voice.tts.compute_backend()?)));
        json!({
            "mishear": build_info::VERSION,
            "commit": build_info::COMMIT,
            "backend": backend,
            "asr": self.asr.notes(),
            "voice_backends": voices.collect::<Value>(),
        })
    }

    /// `core` waits for the voice's turn, which is held until its result is dropped.
    pub fn speak<Core>(
        &self,
        source: SpeechSource,
        voice: Option<u16>,
        cache: &dyn AudioCache,
        core: impl Fn() -> Result<Core>,
    ) -> Attempt<Sound> {
        let request = match source {
            SpeechSource::Text(request) => request,
            SpeechSource::Recording(clip) => {
                return Ok(Ok(Sound {
                    clip,
                    cuts: Vec::new(),
                    sha256: None,
                    speech: Vec::new(),
                    flags: Vec::new(),
                    draws: None,
                }));
            }
        };
        attempt("speak", || {
            let tts = &self.voice(voice.unwrap_or_default()).tts;
            let (clip, cuts, speech) = request.clip(cache, |form| {
                let _core = core()?;
                let clip = self.clock.time(|times| &mut times.speaking, || Clip::from_audio(tts.speak(form)?))?;
                self.clock.add(|times| &mut times.speech, clip.seconds());
                Ok(clip)
            })?;
            let sha256 = speech.first().filter(|_| cache.keeps() && request.is_one_piece()).cloned();
            let (flags, draws) =
                (request.flags(clip.seconds()), request.speaker.map(|(who, _)| json!({ "speaker": who })));
            Ok(Sound { flags, clip, cuts, sha256, speech, draws })
        })
    }

    pub fn condition(&self, speech: &Sound, variant: Variant, seed: u64, cache: &dyn AudioCache) -> Attempt<Sound> {
        attempt("condition", || {
            let (condition, mut sound) = (&self.acoustics.conditions[usize::from(variant.condition)], speech.clone());
            if !condition.steps.is_empty() {
                let speaker = variant.voice.map(|voice| self.voice(voice));
                let apply = || self.acoustics.apply(condition, &sound.clip, speaker, seed, cache);
                let (clip, mut draws) = self.clock.time(|times| &mut times.conditions, apply)?;
                if let Some(mut earlier) = sound.draws.take() {
                    draws["speaker"] = earlier["speaker"].take();
                }
                let speed: f64 = condition
                    .steps
                    .iter()
                    .filter(|step| step.kind == StepKind::Speed)
                    .map(|step| step.strength)
                    .product();
                let cuts = sound.cuts.iter().map(|&cut| ((cut as f64 / speed) as usize).min(clip.0.len())).collect();
                sound = Sound { clip, cuts, sha256: None, draws: Some(draws), ..sound };
            }
            if sound.sha256.is_none() {
                sound.sha256 = cache.put(&sound.clip)?;
            }
            sound.speech.retain(|piece| Some(piece) != sound.sha256.as_ref());
            Ok(sound)
        })
    }

    /// Gives an attempt for each clean text and its sound, unless the first stops the run.
    pub fn hear(&self, batch: Vec<(String, Sound)>, backend: &str) -> Vec<Attempt<NewTake>> {
        let transcribe = || {
            let samples: Vec<_> = batch.iter().map(|(_, sound)| sound.clip.samples()).collect();
            let parts = batch.iter().zip(&samples).flat_map(|((_, sound), samples)| {
                let starts = [0].into_iter().chain(sound.cuts.iter().copied());
                starts.zip(sound.cuts.iter().copied().chain([samples.len()])).map(|(start, end)| &samples[start..end])
            });
            let mut results = Vec::new();
            for clips in Vec::from_iter(parts).chunks(self.asr.resources().batch_size) {
                let heard = self.clock.time(|times| &mut times.transcribing, || self.asr.transcribe_batch(clips));
                if heard.len() != clips.len() {
                    let (results, clips) = (counted(heard.len(), "result"), counted(clips.len(), "clip"));
                    return Err(Error::Engine(format!("the recogniser gave {results} for {clips}")));
                }
                results.extend(heard);
            }
            let mut results = results.into_iter();
            let joined = |(_, sound): &(_, Sound)| {
                let parts = Vec::from_iter(results.by_ref().take(sound.cuts.len() + 1));
                let starts = [0].iter().chain(&sound.cuts).map(|&cut| cut as f64 / f64::from(RATE));
                transcripts::join(parts.into_iter().zip(starts), self.details, self.norm.language())
            };
            Ok(Vec::from_iter(batch.iter().map(joined)))
        };
        match attempt("transcribe", transcribe) {
            Ok(Ok(results)) => {
                let scored = |((text, sound), result): ((String, _), _)| self.score(&text, sound, result, backend);
                batch.into_iter().zip(results).map(scored).collect()
            }
            Ok(Err(failure)) => batch.iter().map(|_| Ok(Err(failure.clone()))).collect(),
            Err(fatal) => vec![Err(fatal)],
        }
    }

    fn score(&self, text: &str, sound: Sound, transcript: Result<Transcript>, backend: &str) -> Attempt<NewTake> {
        attempt("transcribe", || {
            let Transcript { text: asr_text, tokens, alternatives, .. } = transcript?;
            let (score, flags) = Score::with_flags(text, &asr_text, self.norm)?;
            let heard = Hearing {
                audio_sha256: sound.sha256,
                speech: sound.speech,
                seconds: sound.clip.seconds(),
                backend: backend.to_owned(),
                draws: sound.draws,
                tokens,
                alternatives,
            };
            Ok(NewTake { asr_text, score, flags: [sound.flags, flags].concat(), heard: Some(heard) })
        })
    }
}

pub fn attempt<T>(stage: &str, work: impl FnOnce() -> Result<T>) -> Attempt<T> {
    let reason = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(value)) => return Ok(Ok(value)),
        Ok(Err(Error::Take(reason))) => reason,
        Ok(Err(fatal)) => return Err(fatal),
        Err(panic) => format!("internal error: {}", panic_message(&*panic)),
    };
    Ok(Err(Failure { stage: stage.into(), reason }))
}
