//! An experiment from its first run to its report.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use futures_util::FutureExt;
use mishear_base::Remedy::JobUpdate;
use mishear_base::error::{Error, Result};
use mishear_base::{Message, message};
use mishear_report::counted;

use super::file::ExperimentFile;
use super::outcome::ExperimentOutcome;
use super::reporting::{Findings, MadeRun};
use super::results::Results;
use super::runs::{self, PlannedRun, Work};
use super::tasks::{Tasks, export_path};
use crate::run::Status;
use crate::store::Database;
use crate::study::machine::Machine;

/// The corpora, speakers, conditions, recognisers, exports and evaluations of a study, from its TOML file.
///
/// ```no_run
/// # #[tokio::main] async fn main() -> mishear::Result<()> {
/// let experiment = mishear::Experiment::read("study.toml")?;
/// let database = mishear::Database::open(experiment.database()).await?;
/// println!("{}", experiment.run(&database).await?.to_report());
/// # Ok(()) }
/// ```
#[must_use]
pub struct Experiment {
    file: ExperimentFile,
    machine: Machine,
    update: bool,
    overwrite: bool,
}

impl Experiment {
    /// Reads the file and its prompts. Loads no model.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self {
            file: ExperimentFile::read(path.as_ref())?,
            machine: Machine::default(),
            update: false,
            overwrite: false,
        })
    }

    /// Says where its jobs run.
    pub fn machine(self, machine: Machine) -> Self {
        Self { machine, ..self }
    }

    /// Takes in corpora and engines that have changed, as [`Job::update`](crate::Job::update) does.
    pub fn update(self, update: bool) -> Self {
        Self { update, ..self }
    }

    /// Replaces files in its folder of results that it did not write.
    pub fn overwrite(self, overwrite: bool) -> Self {
        Self { overwrite, ..self }
    }

    /// The usual place of its database: beside the file, under the same name.
    pub fn database(&self) -> PathBuf {
        self.file.path.with_extension("db")
    }

    /// Makes what is missing. Check the outcome's `status` and `problems`.
    pub async fn run(self, database: &Database) -> Result<ExperimentOutcome> {
        self.run_until(database, std::future::pending()).await
    }

    /// As [`run`](Self::run), but when `stop` completes, saves the takes in hand and returns.
    pub async fn run_until(self, database: &Database, stop: impl Future<Output = ()>) -> Result<ExperimentOutcome> {
        self.conduct(database.path(), Some(database), false, stop).await
    }

    /// What [`run`](Self::run) would make in the database at `path`, which need not exist. It makes and sends nothing.
    pub async fn plan(self, path: impl AsRef<Path>) -> Result<ExperimentOutcome> {
        let database = Database::open_if_made(path.as_ref()).await?;
        let outcome = self.conduct(path.as_ref(), database.as_ref(), true, std::future::pending()).await;
        if let Some(database) = database {
            database.close().await;
        }
        outcome
    }

    async fn conduct(
        &self,
        path: &Path,
        database: Option<&Database>,
        is_dry: bool,
        stop: impl Future<Output = ()>,
    ) -> Result<ExperimentOutcome> {
        let (file, stop) = (&self.file, stop.shared());
        let usual = || PathBuf::from(format!("{}-results", file.path.file_stem().unwrap_or_default().display()));
        let out = file.folder().join(file.settings.out.clone().unwrap_or_else(usual));
        let mut results = Results::open(out.clone(), self.overwrite)?;
        let mut outcome =
            ExperimentOutcome { out, status: Status::Finished, problems: Vec::new(), steps: Vec::new(), is_dry };

        // A fault in the last run must not wait for the others to be made.
        let (planned, mut counts, mut runs) = (runs::plan(file, &self.machine.recogniser)?, Vec::new(), Vec::new());
        for run in &planned {
            counts.push(self.count(run, path, database).await.map_err(|error| self.about(run, error))?);
        }
        for (run, (kept, to_make)) in planned.into_iter().zip(counts) {
            let mut made = to_make;
            if let Some(database) = database.filter(|_| !is_dry) {
                let (takes, status) =
                    self.make(&run, database, stop.clone()).await.map_err(|error| self.about(&run, error))?;
                (made, outcome.status) = (Some(takes.saturating_sub(kept)), status);
            }
            outcome.add("run", &run.name, "takes", kept, made);
            if outcome.status != Status::Finished {
                return Ok(outcome);
            }
            runs.push((run.name, run.corpus, run.factors, !is_dry || to_make == Some(0)));
        }
        let mut stored = BTreeMap::new();
        if let Some(database) = database {
            stored.extend(database.runs().await?.into_iter().map(|run| (run.name.clone(), run)));
        }
        let made = |(name, corpus, factors, is_made)| MadeRun {
            summary: stored.remove(&name).filter(|_| is_made),
            name,
            corpus,
            factors,
        };
        let mut findings = Findings { runs: runs.into_iter().map(made).collect(), ..Findings::default() };
        let tasks = Tasks { file, database, results: &mut results, outcome: &mut outcome };
        tokio::select! {
            finished = self.use_runs(tasks, &mut findings) => finished?,
            () = stop => outcome.status = Status::Interrupted,
        }
        Ok(outcome)
    }

    /// The takes that a run has, and those that it lacks if that can be told.
    async fn count(&self, run: &PlannedRun, path: &Path, database: Option<&Database>) -> Result<(u64, Option<u64>)> {
        match (run.work(&self.file, self.update)?, database) {
            (Work::Job(job), _) => {
                self.machine.prepare(*job).count(path, database).await.map(|[kept, to_make]| (kept, Some(to_make)))
            }
            (_, Some(database)) if let Some(stored) = database.find_run(&run.name).await? => {
                Ok((database.counts(&stored).await?.takes, Some(0)))
            }
            _ => Ok((0, None)),
        }
    }

    /// Returns the takes that the run then has.
    async fn make(
        &self,
        run: &PlannedRun,
        database: &Database,
        stop: impl Future<Output = ()>,
    ) -> Result<(u64, Status)> {
        match run.work(&self.file, self.update)? {
            Work::Job(job) => {
                self.machine.prepare(*job).run_until(database, stop).await.map(|made| (made.takes, made.status))
            }
            Work::Simulation(corpus, model, options) => {
                Ok((database.simulate(*corpus, &model, &options).await?.takes, Status::Finished))
            }
        }
    }

    /// A run's own advice is for one that a user names.
    fn about(&self, run: &PlannedRun, error: Error) -> Error {
        let (path, name) = (self.file.path.display(), &run.name);
        match error {
            Error::Conflict(cause) => Error::Conflict(message!(
                "{cause}\nIn an experiment, a run is named after its corpus: pass {JobUpdate}, or rename [corpora.{}] in {path}",
                run.corpus
            )),
            Error::Input(cause) => Error::Input(message!("{path}, the run {name}: {cause}")),
            other => other,
        }
    }

    /// What fails for one run is a problem, and the others go on.
    async fn use_runs(&self, mut tasks: Tasks<'_>, findings: &mut Findings) -> Result<()> {
        let problem = |what: String, error: Error| message!("{what}: {}", Message::of(error));
        for MadeRun { name: run, corpus, summary, .. } in &findings.runs {
            if let Some(failed @ 1..) = summary.as_ref().map(|run| run.failed) {
                tasks.outcome.problems.push(message!("the run {run} has {} that failed", counted(failed, "take")));
            }
            for (name, entry) in self.file.exports.iter().filter(|(_, entry)| entry.corpora.contains(corpus)) {
                let path = export_path(name, &entry.options, run, &self.file.corpora[corpus]);
                match tasks.export(&path, entry, summary.as_ref()).await {
                    Ok(()) => findings.exports.push(path),
                    Err(error) => tasks.outcome.problems.push(problem(format!("[exports.{name}] of {run}"), error)),
                }
            }
            for (name, entry) in self.file.evaluations.iter().filter(|(_, entry)| entry.corpora.contains(corpus)) {
                match tasks.evaluate(name, entry, run, summary.is_some()).await {
                    Ok(evaluations) => {
                        if let failed @ 1.. = evaluations.iter().map(|each| each.failed()).sum::<u64>() {
                            tasks
                                .outcome
                                .problems
                                .push(message!("[evaluations.{name}] of {run} lacks {}", counted(failed, "answer")));
                        }
                        findings.evaluations.entry(name.clone()).or_default().extend(evaluations);
                    }
                    Err(error) => tasks.outcome.problems.push(problem(format!("[evaluations.{name}] of {run}"), error)),
                }
                if tasks.outcome.status != Status::Finished {
                    return Ok(());
                }
            }
        }
        findings.report(tasks).await
    }
}
