//! The calls that make a run. Each returns its name.

use std::path::PathBuf;

use mishear::{Database, ErrorModel, ImportOptions, Job, Output, Population, Result, SimulateOptions, Status};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde::Deserialize;

use super::engines::{Engines, stopped_early};
use super::options::{CorpusInput, Names, list, named, parse};
use super::task::{Task, lend, wait_for, with_existing};

#[derive(Deserialize)]
struct Running {
    name: Option<String>,
    speakers: Option<PathBuf>,
    mergers: Option<Names>,
    condition: Names,
    noise_dir: Option<PathBuf>,
    impulse_dir: Option<PathBuf>,
    draw_one: bool,
    alternatives: usize,
    tokens: bool,
    norm: Option<String>,
    limit: Option<usize>,
    shard: (usize, usize),
    keep_audio: bool,
    update: bool,
    mix_backends: bool,
    refresh: bool,
}

impl Running {
    fn set(self, job: Job) -> Result<Job> {
        let mut job = job
            .mergers(list(self.mergers))
            .conditions(list(Some(self.condition)))
            .draw_one(self.draw_one)
            .alternatives(self.alternatives)
            .tokens(self.tokens)
            .limit(self.limit.unwrap_or(usize::MAX))
            .shard(self.shard.0, self.shard.1)
            .keep_audio(self.keep_audio)
            .update(self.update)
            .refresh(self.refresh)
            .mix_backends(self.mix_backends);
        if let Some(name) = self.name {
            job = job.name(name);
        }
        if let Some(population) = self.speakers {
            job = job.speakers(Population::find(population)?);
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
        Ok(job)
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
        let (engines, running) = (parse::<Engines>(&options)?, parse::<Running>(&options)?);
        let job = running.set(engines.into_job(parse::<CorpusInput>(&source)?.corpus(table.as_deref())?, &task)?)?;
        let work = async |database: &Database| job.run_until(database, task.stop_request()).await;
        let outcome = lend(Database::open(db).await?, work).await?;
        if outcome.lost_audio > 0 {
            let takes = mishear::report::counted(outcome.lost_audio, "take");
            tracing::warn!(
                "the audio of {takes} is lost, and could not be made the same again; `Job::update` makes them anew"
            );
        }
        match outcome.status {
            Status::Stopped(reason) => Err(stopped_early(&reason)),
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
    filter: mishear::Filter,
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
        let (corpus, filter) = (source.corpus(table.as_deref())?, asked.filter);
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
