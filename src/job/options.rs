//! A run's options.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use mishear_corpus::Corpus;
use mishear_text::lang::Accent;
use mishear_text::score::Norm;
use mishear_text::transcript::Details;

use crate::asr::{Asr, Whisper};
use crate::pipeline::execute::acoustics::Asked;
use crate::pipeline::plan::todo::Scope;
use crate::pipeline::writer::Report;
use crate::run::Progress;
use crate::speakers::Population;
use crate::tts::{SpeechDevice, SpeechPlacement, Voice};

/// The work of turning a corpus into a run. Running the same job again resumes it.
#[must_use]
pub struct Job {
    pub(super) corpus: Corpus,
    pub(super) name: String,
    pub(super) is_named: bool,
    pub(super) voices: Option<Vec<Voice>>,
    pub(super) population: Option<Population>,
    pub(super) speaker_column: Option<String>,
    pub(super) mergers: Vec<String>,
    pub(super) speech: SpeechPlacement,
    pub(super) asr: Arc<dyn Asr>,
    pub(super) details: Details,
    pub(super) language: Option<String>,
    pub(super) accent: Accent,
    pub(super) lexicon: Option<PathBuf>,
    pub(super) reuse_clauses: bool,
    pub(super) acoustics: Asked,
    pub(super) draw_one: bool,
    pub(super) norm: Option<Norm>,
    pub(super) seed: u64,
    pub(super) scope: Scope,
    pub(super) only: Option<BTreeSet<u32>>,
    pub(super) keep_audio: bool,
    pub(super) jobs: Option<usize>,
    pub(super) queue: Option<String>,
    pub(super) update: bool,
    pub(super) refresh: bool,
    pub(super) trust_engines: bool,
    pub(super) mix_backends: bool,
    pub(super) report: Box<Report>,
}

impl Job {
    /// A job with the default voice and Whisper-base, named after the corpus file.
    pub fn new(corpus: Corpus) -> Self {
        Self {
            name: corpus.stem(),
            is_named: false,
            corpus,
            voices: None,
            population: None,
            speaker_column: None,
            mergers: Vec::new(),
            speech: SpeechPlacement::default(),
            asr: Arc::new(Whisper::default()),
            details: Details::default(),
            language: None,
            accent: Accent::default(),
            lexicon: None,
            reuse_clauses: false,
            acoustics: Asked::default(),
            draw_one: false,
            norm: None,
            seed: 0,
            scope: Scope { limit: usize::MAX, shard: 0, shards: 1 },
            only: None,
            keep_audio: true,
            jobs: None,
            queue: None,
            update: false,
            refresh: false,
            trust_engines: false,
            mix_backends: false,
            report: Box::new(|_| {}),
        }
    }

    /// Names the run.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), is_named: true, ..self }
    }

    /// Adds a hyphen and this to the name that the run has so far, as for one run of several on a corpus.
    pub fn name_suffix(self, suffix: &str) -> Self {
        Self { name: format!("{}-{suffix}", self.name), ..self }
    }

    /// Names the corpus's [language](crate::extend::language) by its code, which is checked when the job runs.
    /// By default a new run has `zh`, and an earlier run keeps its own.
    pub fn language(self, code: impl Into<String>) -> Self {
        Self { language: Some(code.into()), ..self }
    }

    /// Speaks each utterance in each of these voices.
    pub fn voices(self, voices: impl IntoIterator<Item = Voice>) -> Self {
        Self { voices: Some(voices.into_iter().collect()), ..self }
    }

    /// Has each utterance said by one speaker of this population. Any [voices](Self::voices) take the place of its own.
    pub fn speakers(self, population: Population) -> Self {
        Self { population: Some(population), ..self }
    }

    /// Gives rows with the same cell in this column the same [speaker](Self::speakers).
    pub fn speaker_column(self, column: impl Into<String>) -> Self {
        Self { speaker_column: Some(column.into()), ..self }
    }

    /// Has the built-in voices merge these sounds, such as `zh-z`, or those of a region, such as `taiwan`. They are
    /// checked when the job runs.
    pub fn mergers(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { mergers: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// Chooses where the built-in voices speak. A new run on a [queue](Self::queue) has a GPU only if it asks for one.
    pub fn speech_device(mut self, device: SpeechDevice) -> Self {
        self.speech.device = device;
        self
    }

    /// If they speak on a GPU, uses these in place of the first. The numbers are CUDA's.
    pub fn speech_gpus(mut self, numbers: impl IntoIterator<Item = usize>) -> Self {
        self.speech.gpus = numbers.into_iter().collect();
        self
    }

    /// Transcribes with this recogniser.
    pub fn asr(self, asr: impl Asr + 'static) -> Self {
        self.shared_asr(Arc::new(asr))
    }

    /// As [`asr`](Self::asr), for a recogniser that several jobs share, so that its model is loaded once.
    pub fn shared_asr(self, asr: Arc<dyn Asr>) -> Self {
        Self { asr, ..self }
    }

    /// Keeps this many distinct hypotheses for each take, best first. The transcript is one of them, and stays as it
    /// would be without them. With 0, which is the default, no list is kept.
    pub fn alternatives(mut self, count: usize) -> Self {
        self.details.alternatives = count;
        self
    }

    /// Keeps the log probability and the times of each token of a transcript.
    pub fn tokens(mut self, tokens: bool) -> Self {
        self.details.tokens = tokens;
        self
    }

    /// Has the built-in voices read as in Taiwan, which is the default, or as on the mainland.
    pub fn accent(self, accent: Accent) -> Self {
        Self { accent, ..self }
    }

    /// Overrides readings with those in a lexicon file, which is read when the job runs.
    pub fn lexicon(self, path: impl Into<PathBuf>) -> Self {
        Self { lexicon: Some(path.into()), ..self }
    }

    /// Speaks each distinct clause once, and joins utterances from them. With
    /// [`Whisper::trim_encoder`], this is the `fast` preset.
    pub fn reuse_clauses(self, reuse_clauses: bool) -> Self {
        Self { reuse_clauses, ..self }
    }

    /// Hears each utterance under each of these conditions, such as `clean` and `reverb:0.6+babble:10`.
    /// They are checked when the job runs.
    pub fn conditions(mut self, conditions: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.acoustics.conditions = conditions.into_iter().map(Into::into).collect();
        self
    }

    /// Names the folder that `noise:SNR` draws its recordings from.
    pub fn noise_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.acoustics.folders.noises = Some(folder.into());
        self
    }

    /// Names the folder that `reverb:files` draws its impulse responses from.
    pub fn impulse_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.acoustics.folders.impulses = Some(folder.into());
        self
    }

    /// The lexicon, and the folders of noises and of impulse responses, where there are any.
    pub(crate) fn with_files(
        mut self,
        lexicon: Option<PathBuf>,
        noises: Option<PathBuf>,
        impulses: Option<PathBuf>,
    ) -> Self {
        (self.acoustics.folders.noises, self.acoustics.folders.impulses) = (noises, impulses);
        Self { lexicon, ..self }
    }

    /// Draws one voice and condition for each utterance, in place of making a take for each.
    pub fn draw_one(self, draw_one: bool) -> Self {
        Self { draw_one, ..self }
    }

    /// Scores under this version of the language's normaliser. By default a new run takes the newest, and an earlier run keeps its own.
    pub fn norm(self, norm: Norm) -> Self {
        Self { norm: Some(norm), ..self }
    }

    /// Sets the seed of every random draw.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Works on the first `rows` rows only. The rest stay pending.
    pub fn limit(self, rows: usize) -> Self {
        Self { scope: Scope { limit: rows, ..self.scope }, ..self }
    }

    /// Works on every `count`th row only, beginning at `index`, which counts from 0.
    pub fn shard(self, index: usize, count: usize) -> Self {
        Self { scope: Scope { shard: index, shards: count, ..self.scope }, ..self }
    }

    /// Works only on the utterances with these indices. The rest stay pending.
    pub(crate) fn only(self, utterances: BTreeSet<u32>) -> Self {
        Self { only: Some(utterances), ..self }
    }

    /// Stores the audio beside the database, as it does by default, or stores none.
    pub fn keep_audio(self, keep_audio: bool) -> Self {
        Self { keep_audio, ..self }
    }

    /// Keeps this many cores busy. By default: all, as far as memory allows.
    pub fn jobs(self, jobs: usize) -> Self {
        Self { jobs: Some(jobs.max(1)), ..self }
    }

    /// Takes in a changed corpus, voice script or release. The takes whose input has changed are
    /// made again, and those of removed rows are deleted with their audio. If a take that is to replace
    /// another fails, the run is left as it was.
    pub fn update(self, update: bool) -> Self {
        Self { update, ..self }
    }

    /// Uses no stored speech, and makes every stored take again, as for a service whose model has changed.
    pub fn refresh(self, refresh: bool) -> Self {
        Self { refresh, ..self }
    }

    /// Takes an engine that [cannot be identified](Asr::is_identified) for the one that made the stored takes and
    /// speech, without a trial. It is for one that does not give the same result twice.
    pub fn trust_engines(self, trust_engines: bool) -> Self {
        Self { trust_engines, ..self }
    }

    /// Allows takes from a compute backend other than the run's earlier ones.
    pub fn mix_backends(self, mix_backends: bool) -> Self {
        Self { mix_backends, ..self }
    }

    /// Calls `report` when the work starts, and after each save.
    pub fn on_progress(self, report: impl FnMut(&Progress) + Send + 'static) -> Self {
        Self { report: Box::new(report), ..self }
    }
}
