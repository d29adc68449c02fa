//! A calibration's options.

use std::path::Path;
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use mishear_base::Remedy::ReadAudioColumn;
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::threads::blocking;
use mishear_corpus::{Corpus, Pairs, ReadOptions};

use super::calibrated::Calibrated;
use super::sentences;
use super::steps::{self, Steps};
use super::trials::{Halt, Trials};
use crate::job::Job;
use crate::run::Status;
use crate::store::Database;

/// The work of fitting a [`Population`](crate::Population) to recordings, so that a recogniser mishears its speakers as
/// it mishears those people. Running the same calibration again resumes it.
///
/// ```no_run
/// use mishear::{Calibration, Database, Job, ReadOptions};
///
/// # #[tokio::main] async fn main() -> mishear::Result<()> {
/// let recordings = Calibration::read(&["recordings.jsonl"], &ReadOptions::default())?;
/// let database = Database::open("mine.calibration.db").await?;
/// let calibrated = Calibration::new(Job::new(recordings)).run(&database).await?;
/// calibrated.save("mine.toml")?;
/// println!("{}", calibrated.to_report());
/// # Ok(()) }
/// ```
#[must_use]
pub struct Calibration {
    job: Job,
    budget: usize,
}

impl Calibration {
    /// The takes that it makes at most, unless it is given a [budget](Self::budget). It has room for about 500 recordings.
    pub const BUDGET: usize = 3600;

    /// Reads texts with their recordings, or else texts with the transcripts of recordings that are not at hand.
    pub fn read(paths: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Corpus> {
        either(options, || Corpus::read_all(paths, options), || Pairs::read_all(paths, options))
    }

    /// As [`read`](Self::read), for what is in memory: see [`Corpus::from_bytes`].
    pub fn read_bytes(path: &Path, bytes: &[u8], options: &ReadOptions) -> Result<Corpus> {
        either(options, || Corpus::from_bytes(path, bytes, options), || Pairs::from_bytes(path, bytes, options))
    }

    /// For a job whose corpus is the recordings. Its recogniser, voices, language, accent, lexicon, devices, seed and
    /// progress report are used, and its [speaker column](Job::speaker_column) says who made each recording.
    pub fn new(job: Job) -> Self {
        Self { job, budget: Self::BUDGET }
    }

    /// Makes at most this many takes, which is 7 or 8 for each recording. Of more recordings, it takes a sample.
    pub fn budget(self, takes: usize) -> Self {
        Self { budget: takes, ..self }
    }

    /// Makes about twenty runs in the database, so give it one of its own.
    pub async fn run(self, database: &Database) -> Result<Calibrated> {
        self.run_until(database, std::future::pending()).await?.map_err(|status| match status {
            Status::Stopped(reason) => Error::Engine(format!("the calibration stopped early: {reason}")),
            _ => Error::Engine("the calibration was interrupted".into()),
        })
    }

    /// As [`run`](Self::run), but when `stop` completes, saves the takes in hand and returns. The inner error says why
    /// it ended early.
    pub async fn run_until(
        self,
        database: &Database,
        stop: impl Future<Output = ()> + Send,
    ) -> Result<Result<Calibrated, Status>> {
        let (template, corpus, report) = self.job.into_template()?;
        if corpus.layout.audio.is_none() && corpus.layout.transcript.is_none() {
            return Err(lacks_recordings(&corpus));
        }
        corpus.require_recordings(None)?;
        let (column, most, seed) =
            (template.speaker_column.clone(), steps::sentences_within(self.budget)?, template.seed);
        let (sentences, corpus) =
            blocking(move || Ok((sentences::choose(&corpus, column.as_deref(), most, seed)?, corpus))).await?;
        let (stop, report, planned) =
            (stop.boxed().shared(), Arc::new(Mutex::new(report)), steps::takes_for(sentences.len()));
        let trials = Trials { database, template: &template, stop, report, spent: 0, made: 0, planned };
        match Steps::run(trials, corpus, sentences, self.budget).await {
            Ok(calibrated) => Ok(Ok(calibrated)),
            Err(Halt::Ended(status)) => Ok(Err(status)),
            Err(Halt::Failed(error)) => Err(error),
        }
    }
}

fn either(
    options: &ReadOptions,
    recordings: impl FnOnce() -> Result<Corpus>,
    pairs: impl FnOnce() -> Result<Pairs>,
) -> Result<Corpus> {
    if options.asr_column.is_some() || options.hypotheses.is_some() {
        return Ok(pairs()?.0);
    }
    let corpus = recordings()?;
    if corpus.layout.audio.is_some() {
        return Ok(corpus);
    }
    corpus.require_recordings(None)?;
    pairs()
        .map(|pairs| pairs.0)
        .map_err(|cause| Error::Input(message!("{}\nAs pairs, {cause}", lacks_recordings(&corpus))))
}

fn lacks_recordings(corpus: &Corpus) -> Error {
    let path = corpus.path.display();
    Error::Input(message!("{path} has no recordings to calibrate on; name their column with {ReadAudioColumn}"))
}
