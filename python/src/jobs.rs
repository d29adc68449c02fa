//! The calls that make a run. Each returns its name.

use std::num::NonZero;
use std::path::PathBuf;

use mishear::{
    Accent, Corpus, Database, Device, Endpoint, Error, ErrorModel, HttpAsr, ImportOptions, Job, Output, Progress,
    RecogniserOptions, Result, SimulateOptions, SpeechDevice, Status, Voice, Whisper,
};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde::Deserialize;

use super::callables::{Recogniser, Speaker};
use super::options::{Choice, CorpusInput, Names, list, named, parse};
use super::task::{Task, lend, wait_for, with_existing};
use crate::errors::keyword;

#[derive(Deserialize)]
struct Running {
    name: Option<String>,
    language: Option<String>,
    /// Each with whether it is a function.
    voice: Option<Vec<(String, bool)>>,
    /// A function's name and batch size.
    asr: Option<(String, NonZero<usize>)>,
    asr_file: Option<PathBuf>,
    model: Option<String>,
    asr_url: Option<String>,
    asr_key_env: Option<String>,
    preset: Preset,
    condition: Names,
    noise_dir: Option<PathBuf>,
    impulse_dir: Option<PathBuf>,
    draw_one: bool,
    accent: AccentName,
    lexicon: Option<PathBuf>,
    norm: Option<String>,
    seed: u64,
    limit: Option<usize>,
    shard: (usize, usize),
    device: Place,
    speech_device: Option<Place>,
    gpus: Vec<usize>,
    jobs: Option<NonZero<usize>>,
    keep_audio: bool,
    update: bool,
    mix_backends: bool,
    refresh: bool,
    trust_engines: bool,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Preset {
    Reference,
    Fast,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum AccentName {
    Tw,
    Cn,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Place {
    Auto,
    Cpu,
    Gpu,
}

impl Running {
    fn into_job(self, corpus: Corpus, task: &Task) -> Result<Job> {
        let voice = |(name, is_function): &(String, bool)| match is_function {
            true => Ok(Voice::new(name, Speaker { name: name.clone(), task: task.clone() })),
            false => Voice::find(name),
        };
        let speech_device = match (self.speech_device, self.device) {
            (Some(Place::Gpu), _) => SpeechDevice::Gpu,
            (Some(Place::Cpu), _) | (None, Place::Cpu) => SpeechDevice::Cpu,
            _ => SpeechDevice::Auto,
        };
        let job = self.with_recogniser(Job::new(corpus), task)?;
        let mut job = job
            .speech_device(speech_device)
            .speech_gpus(self.gpus)
            .accent(if let AccentName::Cn = self.accent { Accent::Cn } else { Accent::Tw })
            .reuse_clauses(self.preset == Preset::Fast)
            .conditions(list(Some(self.condition)))
            .draw_one(self.draw_one)
            .seed(self.seed)
            .limit(self.limit.unwrap_or(usize::MAX))
            .shard(self.shard.0, self.shard.1)
            .keep_audio(self.keep_audio)
            .update(self.update)
            .refresh(self.refresh)
            .trust_engines(self.trust_engines)
            .mix_backends(self.mix_backends);
        if let Some(voices) = &self.voice {
            job = job.voices(voices.iter().map(voice).collect::<Result<Vec<_>>>()?);
        }
        if let Some(language) = self.language {
            job = job.language(language);
        }
        if let Some(name) = self.name {
            job = job.name(name);
        }
        if let Some(lexicon) = self.lexicon {
            job = job.lexicon(lexicon);
        }
        if let Some(noise_dir) = self.noise_dir {
            job = job.noise_dir(noise_dir);
        }
        if let Some(impulse_dir) = self.impulse_dir {
            job = job.impulse_dir(impulse_dir);
        }
        if let Some(norm) = named(self.norm)? {
            job = job.norm(norm);
        }
        if let Some(jobs) = self.jobs {
            job = job.jobs(jobs.get());
        }
        Ok(job)
    }

    fn with_recogniser(&self, job: Job, task: &Task) -> Result<Job> {
        let mut options = RecogniserOptions::default();
        options.device = [Device::Auto, Device::Cpu, Device::Gpu][self.device as usize];
        (options.gpus, options.trim_encoder) = (self.gpus.clone(), self.preset == Preset::Fast);
        Ok(match (self.asr.clone(), &self.asr_file, &self.asr_url, &self.model, &self.asr_key_env) {
            (Some((name, size)), None, None, None, None) => {
                job.asr(Recogniser { name, batch_size: size.get(), task: task.clone() })
            }
            (None, Some(path), None, None, None) => job.shared_asr(mishear::Recogniser::read(path, &options)?.asr()),
            (None, None, Some(url), Some(model), key) => {
                let mut endpoint = Endpoint::new(url);
                if let Some(variable) = key {
                    endpoint = endpoint.api_key_env(variable);
                }
                job.asr(HttpAsr::new(endpoint, model))
            }
            (None, None, None, model, None) => {
                let whisper = model.as_ref().map_or_else(Whisper::default, Whisper::new);
                job.asr(whisper.gpus(options.gpus).device(options.device).trim_encoder(options.trim_encoder))
            }
            _ => {
                let choices = "`asr=` alone, `model=` alone, or `asr_url=` with `model=` and any `asr_key_env=`";
                return Err(Error::Input(format!("choose the recogniser with {choices}").into()));
            }
        })
    }
}

#[pyfunction]
pub fn run(
    host: &Bound<'_, PyAny>,
    db: PathBuf,
    source: String,
    table: Option<PyBackedBytes>,
    options: String,
) -> PyResult<String> {
    wait_for(host, async move |task: Task| {
        let (options, source) = (parse::<Running>(&options)?, parse::<CorpusInput>(&source)?);
        let (job, reporter) = (options.into_job(source.corpus(table.as_deref())?, &task)?, task.clone());
        let job = job.on_progress(move |&Progress { done, total, failed, score, .. }| {
            reporter.post(move |host| host.call_method1("progress", (done, total, failed, score.cer())).map(drop))
        });
        let work = async |database: &Database| job.run_until(database, task.stop_request()).await;
        let outcome = lend(Database::open(db).await?, work).await?;
        if outcome.lost_audio > 0 {
            let takes = mishear::report::counted(outcome.lost_audio, "take");
            tracing::warn!(
                "the audio of {takes} is lost, and could not be made the same again; `Job::update` makes them anew"
            );
        }
        match outcome.status {
            Status::Stopped(reason) => Err(Error::Engine(format!(
                "stopped early: {}\nOnce that is mended, the same call resumes",
                reason.worded(keyword)
            ))),
            _ => Ok(outcome.run),
        }
    })
}

#[derive(Deserialize)]
struct Importing {
    name: Option<String>,
    language: Option<String>,
    norm: Option<String>,
    update: bool,
}

#[pyfunction]
pub fn score(
    host: &Bound<'_, PyAny>,
    db: PathBuf,
    source: String,
    table: Option<PyBackedBytes>,
    options: String,
) -> PyResult<String> {
    wait_for(host, async move |_| {
        let (Importing { name, language, norm, update }, mut options) = (parse(&options)?, ImportOptions::default());
        (options.name, options.norm, options.update) = (name, named(norm)?, update);
        options.language = language;
        let pairs = parse::<CorpusInput>(&source)?.pairs(table.as_deref())?;
        Ok(lend(Database::open(db).await?, async |database| database.import_pairs(pairs, &options).await).await?.name)
    })
}

#[derive(Deserialize)]
struct Simulating {
    /// A database and a run in it, or else a model's file.
    like: (PathBuf, Option<String>),
    filter: Choice,
    save: Option<PathBuf>,
    overwrite: bool,
    name: Option<String>,
    language: Option<String>,
    repeats: usize,
    seed: u64,
    cer: Option<f64>,
    r#match: Option<String>,
    update: bool,
}

#[pyfunction]
pub fn simulate(
    host: &Bound<'_, PyAny>,
    db: PathBuf,
    source: String,
    table: Option<PyBackedBytes>,
    options: String,
) -> PyResult<String> {
    wait_for(host, async move |_| {
        let (asked, mut options) = (parse::<Simulating>(&options)?, SimulateOptions::default());
        (options.name, options.repeats, options.seed) = (asked.name, asked.repeats, asked.seed);
        options.language = asked.language;
        (options.cer, options.profile, options.update) = (asked.cer, asked.r#match, asked.update);
        let source = parse::<CorpusInput>(&source)?;
        let output =
            |path| Output::new(path).overwrite(asked.overwrite).inputs(&source.paths).inputs([&db, &asked.like.0]);
        let save = asked.save.map(output);
        let (corpus, filter) = (source.corpus(table.as_deref())?, asked.filter.into_filter()?);
        let model = match asked.like {
            (path, Some(run)) => with_existing(&path, async |database| database.learn(&run, &filter).await).await?,
            (path, None) => ErrorModel::read(path)?,
        };
        save.iter().try_for_each(|output| model.check_output(output))?;
        let work = async |database: &Database| database.simulate(corpus, &model, &options).await;
        let name = lend(Database::open(db).await?, work).await?.name;
        save.into_iter().try_for_each(|output| model.save(output))?;
        Ok(name)
    })
}
