//! The runs that a calibration makes. Each is named by all that decides it, so the same call again resumes them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures_util::future::{BoxFuture, Shared};
use mishear_base::error::Error;
use mishear_base::files;
use mishear_base::threads::lock;
use mishear_corpus::Corpus;
use mishear_report::counted;
use serde_json::{Value, json};

use super::sentences::{self, Sentence};
use crate::audit::is_misspoken;
use crate::job::{Job, Template};
use crate::pipeline::pairs;
use crate::pipeline::writer::Report;
use crate::run::{Progress, Status};
use crate::speakers::Population;
use crate::store::{Database, Pair, TakeState};
use crate::tts::Voice;

/// Why a calibration cannot go on.
pub enum Halt {
    Failed(Error),
    Ended(Status),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// A run's takes that can be used, by their ids.
pub struct Heard {
    pub run: String,
    pub pairs: HashMap<String, Pair>,
    /// Why one of the others failed.
    pub fault: Option<String>,
}

pub struct Trials<'a> {
    pub database: &'a Database,
    pub template: &'a Template,
    pub stop: Shared<BoxFuture<'a, ()>>,
    pub report: Arc<Mutex<Box<Report>>>,
    /// The takes of the runs so far, those of them that this call has made, and those still to come.
    pub spent: usize,
    pub made: u64,
    pub planned: usize,
}

impl Trials<'_> {
    /// Transcribes these rows' recordings, or stores the pairs that the corpus has.
    pub async fn real(&mut self, corpus: Corpus, sentences: &[Sentence]) -> Result<Heard, Halt> {
        let (name, norm) = (self.name("recordings", json!(corpus.sha256))?, self.template.norm);
        if corpus.layout.transcript.is_none() {
            let job = self.template.job(corpus).only(sentences.iter().map(|sentence| sentence.index as u32).collect());
            return self.run(job, name, sentences.len()).await;
        }
        pairs::import(self.database, Some(&name), corpus, (Some(norm.language().code()), Some(norm)), true).await?;
        self.planned -= sentences.len();
        self.read(name).await
    }

    /// Has these sentences said by the population's speakers, in these voices.
    pub async fn speak(
        &mut self,
        label: &str,
        sentences: &[Sentence],
        population: &Population,
        voices: &[Voice],
    ) -> Result<Heard, Halt> {
        let corpus = sentences::corpus_of(sentences)?;
        let of_voices = voices
            .iter()
            .map(|voice| Ok(json!([voice.name, voice.tts.settings()?])))
            .collect::<Result<Value, Error>>()?;
        let name = self.name(label, json!([corpus.sha256, population.settings(), of_voices]))?;
        let job = self.template.job(corpus).speakers(population.clone()).voices(voices.iter().cloned());
        let heard = self.run(job, name, sentences.len()).await?;
        if 2 * heard.pairs.len() < sentences.len() {
            let (run, usable, all) = (&heard.run, heard.pairs.len(), counted(sentences.len(), "take"));
            let cause =
                heard.fault.as_deref().unwrap_or("the voice left out part of each text, or spoke too briefly for it");
            return Err(
                Error::input(format!("only {usable} of the {all} of the run {run:?} can be used: {cause}")).into()
            );
        }
        Ok(heard)
    }

    fn name(&self, label: &str, own: Value) -> Result<String, Error> {
        Ok(format!("{label}-{}", &files::sha256(json!([own, self.template.settings()?]).to_string())[..6]))
    }

    async fn run(&mut self, job: Job, name: String, takes: usize) -> Result<Heard, Halt> {
        (self.spent, self.planned) = (self.spent + takes, self.planned.saturating_sub(takes));
        let (before, later, report) = (self.made, self.planned as u64, Arc::clone(&self.report));
        let made = Arc::new(Mutex::new(0));
        let so_far = Arc::clone(&made);
        let job = job.name(&name).update(true).on_progress(move |progress| {
            *lock(&so_far) = progress.done;
            lock(&report)(&Progress {
                total: before + progress.total + later,
                done: before + progress.done,
                ..*progress
            })
        });
        let outcome = job.run_until(self.database, self.stop.clone()).await?;
        self.made += *lock(&made);
        match outcome.status {
            Status::Finished => self.read(name).await,
            status => Err(Halt::Ended(status)),
        }
    }

    async fn read(&self, name: String) -> Result<Heard, Halt> {
        let (run, mut pairs, mut faults) = (self.database.run(Some(&name)).await?, HashMap::new(), Vec::new());
        let keep = |state| {
            match state {
                TakeState::Done(pair) if !is_misspoken(&pair, pair.norm.into()) => {
                    drop(pairs.insert(pair.id.clone(), pair))
                }
                TakeState::Failed(pair, failure) => faults.push(format!("row {:?}: {}", pair.id, failure.reason)),
                _ => {}
            }
            Ok(())
        };
        self.database.each_take(&run, keep).await?;
        if let Some(first) = faults.first() {
            let takes = counted(faults.len(), "take");
            tracing::warn!("the run {name:?} goes without {takes} that failed, such as {first}");
        }
        Ok(Heard { run: name, pairs, fault: faults.into_iter().next() })
    }
}
