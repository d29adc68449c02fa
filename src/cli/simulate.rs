//! `mishear simulate`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use mishear::{Corpus, Database, ErrorModel, Filter, Output, ReadOptions, RunSummary, SimulateOptions};
use serde_json::json;

use super::database::{lend, with_existing};
use super::exit::Exit;
use super::options::{LanguageChoice, Leaving, Reading};
use super::printing::Printing;
use super::{runs, summary};

/// Learn a run's errors, and draw others like them for a corpus. Loads no speech model
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear simulate train.jsonl --like dev
  mishear simulate --like dev --save whisper.model
  mishear simulate train.jsonl --like whisper.model --repeats 5 --cer 0.2")]
pub struct Args {
    /// The clean texts, as for `run`. Without any, the model is only learnt, tested and saved
    corpus: Vec<PathBuf>,
    /// The run to learn from, or a model's file
    #[arg(long, value_name = "RUN|FILE")]
    like: String,
    /// Learn only from these voices of that run
    #[arg(long, value_name = "V,..", value_delimiter = ',')]
    voice: Vec<String>,
    /// Learn only from these conditions of that run
    #[arg(long, value_name = "C,..", value_delimiter = ',')]
    condition: Vec<String>,
    /// Write the model to this file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Replace that file, if it holds something else
    #[arg(long, requires = "save")]
    force: bool,
    /// The new run's name [default: the corpus file's stem]
    #[arg(long, value_name = "RUN", requires = "corpus")]
    name: Option<String>,
    #[command(flatten)]
    language: LanguageChoice,
    /// The takes of each utterance. Their conditions are simulated:1, simulated:2 and so on
    #[arg(long, value_name = "N", default_value_t = 1, requires = "corpus")]
    repeats: usize,
    /// The seed of every draw
    #[arg(long, value_name = "N", default_value_t = 0, requires = "corpus")]
    seed: u64,
    /// Scale the noise to this corpus CER, or WER in English [default: as much as was learnt]
    #[arg(long, value_name = "RATE", requires = "corpus")]
    cer: Option<f64>,
    /// Scale it to these severity shares: a profile's name, or five numbers such as 10,30,40,15,5
    #[arg(long = "match", value_name = "PROFILE", requires = "corpus", conflicts_with = "cer")]
    profile: Option<String>,
    /// Replace the simulated run of this name
    #[arg(long, requires = "corpus")]
    update: bool,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    leaving: Leaving,
}

impl Args {
    pub async fn run(self, db: &Path) -> Result<Exit> {
        let mut reading = ReadOptions::from(self.reading);
        self.leaving.apply(&mut reading);
        let corpus = (!self.corpus.is_empty()).then(|| Corpus::read_all(&self.corpus, &reading)).transpose()?;
        let mut filter = Filter::default();
        (filter.voices, filter.conditions) = (self.voice, self.condition);
        let output = self.save.map(|path| output(path, &self.corpus, db, &self.like).overwrite(self.force));
        output.iter().try_for_each(Output::check_place)?;
        let model = find_model(db, &self.like, &filter).await?;
        output.iter().try_for_each(|output| model.check_output(output))?;

        let finish = |run: Option<&RunSummary>| {
            output.clone().map_or(Ok(()), |output| model.save(output))?;
            let json = || json!({ "model": model.to_json(), "run": run.map(runs::to_json) });
            self.printing.print(json, || Ok(model.to_report()))
        };
        let Some(corpus) = corpus else { return finish(None).map(|()| Exit::Done) };
        let mut options = SimulateOptions::default();
        (options.name, options.repeats, options.seed) = (self.name, self.repeats, self.seed);
        options.language = self.language.language;
        (options.cer, options.profile, options.update) = (self.cer, self.profile, self.update);
        let simulate = async |database: &Database| {
            let run = database.simulate(corpus, &model, &options).await?;
            finish(Some(&run))?;
            summary::report(database, &run, "simulated").await
        };
        lend(Database::open(db).await?, simulate).await
    }
}

/// Each file in a corpus's folder counts as an input. `like` does if it is a file, and not only a run's name.
fn output(path: PathBuf, corpus: &[PathBuf], db: &Path, like: &str) -> Output {
    let is_within = |folder: &PathBuf| {
        path.canonicalize().is_ok_and(|path| folder.canonicalize().is_ok_and(|folder| path.starts_with(folder)))
    };
    let (in_corpus, model) = (corpus.iter().any(is_within).then_some(&path), Path::new(like).is_file().then_some(like));
    Output::new(&path).inputs(corpus).inputs([db]).inputs(in_corpus).inputs(model)
}

pub async fn find_model(db: &Path, like: &str, filter: &Filter) -> Result<ErrorModel> {
    let mut names = Vec::new();
    if db.exists() {
        names.extend(
            with_existing(db, async |database| Ok(database.runs().await?)).await?.into_iter().map(|run| run.name),
        );
    }
    if names.iter().any(|name| name == like) {
        if Path::new(like).is_file() {
            tracing::info!("learning from the run {like:?}; for the file of that name, write ./{like}");
        }
        return with_existing(db, async |database| Ok(database.learn(like, filter).await?)).await;
    } else if !Path::new(like).exists() {
        bail!("--like {like} is not a file, and not one of the runs in {}: {names:?}", db.display());
    }
    ensure!(
        filter.voices.is_empty() && filter.conditions.is_empty(),
        "--voice and --condition are for a run, and {like} is a file"
    );
    Ok(ErrorModel::read(like)?)
}
