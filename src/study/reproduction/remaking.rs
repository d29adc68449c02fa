//! The run and the export that a provenance describes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mishear_base::Remedy::{JobLexicon, JobVoices, ReproductionAsr, ReproductionCorpus, ReproductionErrorModel};
use mishear_base::error::{Error, FileContext, Result};
use mishear_base::{Message, message};
use mishear_corpus::{Corpus, Pairs};
use serde::Deserialize;

use super::differences::Reproduced;
use super::provenance::Provenance;
use crate::api::{ImportOptions, SimulateOptions};
use crate::asr::{Asr, Whisper};
use crate::export::ExportOptions;
use crate::job::Job;
use crate::run::{Origin, SimulationSettings, Status};
use crate::simulate::ErrorModel;
use crate::speakers::Population;
use crate::store::Database;
use crate::study::machine::Machine;
use crate::tts::Voice;

/// The work of making an export again from its provenance.
///
/// The provenance names the built-in voices and Whisper's model. What is yours, such as a voice file or a lexicon, you
/// give again, and it is checked against the record. So a stranger's provenance runs no program and calls no service.
#[non_exhaustive]
pub struct Reproduction {
    provenance: Provenance,
    /// The corpus's files or folder, if they are not where the provenance says.
    pub corpus: Vec<PathBuf>,
    /// Those of the run's voices that are not built in.
    pub voices: Vec<Voice>,
    /// Its recogniser, unless that is Whisper.
    pub asr: Option<Arc<dyn Asr>>,
    /// The error model of a simulated run.
    pub error_model: Option<ErrorModel>,
    /// Its lexicon file.
    pub lexicon: Option<PathBuf>,
    /// Its conditions, if some are scenes in files of your own.
    pub conditions: Vec<String>,
    /// The folder of recordings for `noise:SNR`.
    pub noise_dir: Option<PathBuf>,
    /// The folder of impulse responses for `reverb:files`.
    pub impulse_dir: Option<PathBuf>,
    /// A folder to keep the new export in.
    pub out: Option<PathBuf>,
    /// Where the work is done.
    pub machine: Machine,
}

impl Reproduction {
    /// Reads the provenance at this path, or beside the export at this path.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let (corpus, voices, asr, error_model, lexicon, conditions, noise_dir, impulse_dir, out, machine) =
            Default::default();
        let provenance = Provenance::read(path.as_ref())?;
        Ok(Self {
            provenance,
            corpus,
            voices,
            asr,
            error_model,
            lexicon,
            conditions,
            noise_dir,
            impulse_dir,
            out,
            machine,
        })
    }

    /// Makes the run in this database, and exports it. Takes that the database has already are not made again.
    ///
    /// The inner error is that of a run which ended early, because `stop` completed or a service failed.
    pub async fn run_until(
        self,
        database: &Database,
        stop: impl Future<Output = ()>,
    ) -> Result<Result<Reproduced, Status>> {
        let Provenance { run, settings, reading, .. } = &self.provenance;
        let (name, language) = (Some(run.clone()), Some(settings.language.clone()));
        let recorded = self.provenance.json["corpus"]["path"].as_str().unwrap_or_default();
        let paths = Some(self.corpus.clone()).filter(|paths| !paths.is_empty()).or_else(|| self.provenance.corpus());
        let paths =
            paths.ok_or_else(|| lacks(message!("the corpus {recorded:?}, which is not here"), ReproductionCorpus))?;
        match settings.source {
            Some(Origin::Pairs) => {
                let options = ImportOptions { name, language, norm: Some(settings.norm), update: false };
                database.import_pairs(Pairs::read_all(&paths, reading)?, &options).await?;
            }
            Some(Origin::Simulated) => {
                let drawn = SimulationSettings::of(settings);
                let needed =
                    || lacks(message!("the error model of the run {}", drawn.learnt_from()), ReproductionErrorModel);
                let shares = Vec::<f64>::deserialize(&drawn.shares).ok();
                let profile = shares.map(|shares| Vec::from_iter(shares.iter().map(f64::to_string)).join(","));
                let (repeats, seed, cer) = (settings.conditions.len(), settings.seed, drawn.cer.as_f64());
                let options = SimulateOptions { name, language, repeats, seed, cer, profile, update: false };
                database
                    .simulate(
                        Corpus::read_all(&paths, reading)?,
                        self.error_model.as_ref().ok_or_else(needed)?,
                        &options,
                    )
                    .await?;
            }
            None => match self.job(Corpus::read_all(&paths, reading)?)?.run_until(database, stop).await?.status {
                Status::Finished => {}
                ended => return Ok(Err(ended)),
            },
        }
        self.export(database).await.map(Ok)
    }

    fn job(&self, corpus: Corpus) -> Result<Job> {
        let Provenance { run, settings, json, .. } = &self.provenance;
        if json["corpus"]["sha256"] != corpus.sha256 {
            tracing::warn!("{} is not the file that the export was made from", corpus.path.display());
        }
        let whisper = || {
            Some(Arc::new(Whisper::recorded(&settings.asr, &json["builds"][0]["asr"], &self.machine.recogniser)?) as _)
        };
        let asr = self.asr.clone().or_else(whisper);
        let asr = asr.ok_or_else(|| lacks(message!("the recogniser {}", settings.asr), ReproductionAsr))?;
        let voice = |name: &String| match self.voices.iter().find(|voice| voice.name == *name) {
            Some(voice) => Ok(voice.clone()),
            None if Voice::is_built_in(name) => Voice::find(name),
            None => Err(lacks(message!("the voice {name:?}"), JobVoices)),
        };
        let is_unfinished = json["export"]["pending"].as_u64() > Some(0);
        let rows = json["export"]["last_position"].as_u64().filter(|_| is_unfinished);
        let conditions = if self.conditions.is_empty() { &settings.conditions } else { &self.conditions };
        let mut job = (Job::new(corpus).name(run).language(&settings.language).norm(settings.norm).seed(settings.seed))
            .shared_asr(asr)
            .alternatives(settings.alternatives)
            .tokens(settings.tokens)
            .accent(settings.accent)
            .mergers(&settings.mergers)
            .conditions(conditions)
            .draw_one(settings.draw_one)
            .reuse_clauses(settings.reuses_clauses())
            .limit(rows.map_or(usize::MAX, |rows| rows as usize))
            .with_files(self.lexicon.clone(), self.noise_dir.clone(), self.impulse_dir.clone());
        if settings.lexicon_sha256.is_some() && self.lexicon.is_none() {
            return Err(lacks("its lexicon".into(), JobLexicon));
        } else if !settings.voices.is_empty() {
            job = job.voices(settings.voices.keys().map(voice).collect::<Result<Vec<_>>>()?);
        }
        if settings.has_speakers() {
            job = job.speakers(Population::recorded(&settings.speakers["population"])?);
            job = settings.speakers["column"].as_str().into_iter().fold(job, Job::speaker_column);
        }
        Ok(self.machine.prepare(job))
    }

    async fn export(&self, database: &Database) -> Result<Reproduced> {
        let temporary = tempfile::tempdir().cannot("write in", &std::env::temp_dir())?;
        let (folder, was) = (self.out.as_deref().unwrap_or(temporary.path()), &self.provenance);
        let out = Some(folder.join(was.name()));
        // A take that fails only now is a difference to report.
        let options = ExportOptions { out, overwrite: false, allow_partial: true, ..was.options.clone() };
        database.export(&was.run, &options).await?;
        // An export of several files has a record beside each.
        let own = was.export.file_name().map(|name| folder.join(name)).filter(|path| path.exists());
        Ok(Reproduced::of(was, &Provenance::read(&own.unwrap_or_else(|| folder.join(was.name())))?))
    }
}

fn lacks(what: Message, remedy: mishear_base::Remedy) -> Error {
    Error::Input(message!("to make the export again needs {what}; give it with {remedy}"))
}
