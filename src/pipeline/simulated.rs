//! Makes a run whose transcripts are drawn from an error model.

use mishear_base::Remedy::{SimulateName, SimulateUpdate};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::random::Random;
use mishear_corpus::{Corpus, Utterance};
use mishear_text::score::Norm;
use serde_json::json;

use super::bulk::{self, Replacement};
use super::losses::Asked;
use super::plan::{language, settings};
use crate::run::{Origin, RunSettings, SimulationSettings};
use crate::simulate::{self, Amount, ErrorModel};
use crate::store::{Database, Imported};

pub struct Simulation {
    pub model: ErrorModel,
    pub seed: u64,
    pub repeats: usize,
    /// At most one of these is set.
    pub cer: Option<f64>,
    pub shares: Option<[f64; 5]>,
}

impl Simulation {
    fn settings(&self, norm: Norm) -> RunSettings {
        let Self { model, seed, repeats, cer, shares } = self;
        RunSettings {
            source: Some(Origin::Simulated),
            simulation: json!(SimulationSettings {
                version: simulate::VERSION,
                model: model.identity(),
                cer: json!(cer),
                shares: json!(shares)
            }),
            seed: *seed,
            conditions: (1..=*repeats).map(|repeat| format!("simulated:{repeat}")).collect(),
            language: norm.language().code().into(),
            norm,
            ..RunSettings::default()
        }
    }

    /// Does nothing if the run is already just this. `update` replaces another simulated run, and never a real one.
    pub async fn store(
        self,
        database: &Database,
        name: Option<&str>,
        corpus: Corpus,
        update: bool,
    ) -> Result<Imported> {
        let asked = Asked { is_named: name.is_some(), update, naming: SimulateName };
        let name = name.map_or_else(|| corpus.stem(), String::from);
        let _lock = database.lock_run(&name).await?;
        let earlier = database.find_run(&name).await?;
        let settings =
            self.settings(settings::norm(None, Some(self.model.noise().language().code()), earlier.as_ref())?);
        let replacement = match earlier {
            Some(run) if !run.is_simulated() => {
                return Err(Error::Conflict(message!(
                    "the run {name:?} is real, and takes no simulated pairs; choose another name with {SimulateName}"
                )));
            }
            Some(run) if update => Some(Replacement::of(database, run, &corpus, asked).await?),
            Some(run) => {
                let mut causes = differences(&run.settings, &settings);
                if causes.is_empty() && bulk::is_recorded(database, &run, &corpus) {
                    return database.recount(run).await;
                }
                let other_rows = if run.corpus.sha256 == corpus.sha256 { "other columns" } else { "another corpus" };
                match Replacement::of(database, run, &corpus, asked).await? {
                    other if !other.is_the_same => causes.insert(0, other_rows),
                    same if causes.is_empty() => return same.keep(database, &corpus).await,
                    _ => {}
                }
                return Err(Error::Conflict(message!(
                    "the run {name:?} was simulated with {}; replace it with {SimulateUpdate}, or start another run with {SimulateName}",
                    causes.join(" and ")
                )));
            }
            None => None,
        };
        let Self { model, seed, repeats, cer, shares } = self;
        language::require(&corpus, model.noise().language())
            .map_err(|refusal| Error::Input(message!("{refusal}, and learn the errors from a run in that language")))?;
        let amount =
            cer.map(|cer| model.noise().amount_for(cer)).or(shares.map(Amount::Shares)).unwrap_or(Amount::AsLearnt);
        let transcripts = move |Utterance { id, part, text, .. }: &Utterance| {
            let each =
                (1..=repeats).map(|repeat| Random::new(seed, &format!("simulate {repeat}\0{id}\0{part}\0{text}")));
            model.noise().draw(text, amount, each)
        };
        bulk::store(database, &name, &settings, corpus, replacement, transcripts).await
    }
}

fn differences(was: &RunSettings, now: &RunSettings) -> Vec<&'static str> {
    let [earlier, later] = [was, now].map(SimulationSettings::of);
    let causes = [
        ("another model", earlier.model != later.model),
        ("another amount of noise", earlier.cer != later.cer || earlier.shares != later.shares),
        ("another seed", was.seed != now.seed),
        ("another number of repeats", was.conditions != now.conditions),
        ("another version of mishear", earlier.version != later.version),
    ];
    causes.into_iter().filter_map(|(cause, holds)| holds.then_some(cause)).collect()
}
