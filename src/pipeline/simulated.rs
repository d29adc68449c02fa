//! Makes a run whose transcripts are drawn from an error model.

use serde_json::json;

use super::bulk::{self, Replacement};
use super::losses::Asked;
use crate::corpus::{Corpus, Utterance};
use crate::run::{Origin, RunSettings};
use crate::score::Norm;
use crate::simulate::{self, Amount, ErrorModel};
use crate::store::{Database, Imported, Run};
use crate::util::error::{Error, Result};
use crate::util::random::Random;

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
            simulation: json!({ "version": simulate::VERSION, "model": model.identity(), "cer": cer, "shares": shares }),
            seed: *seed,
            conditions: (1..=*repeats).map(|repeat| format!("simulated:{repeat}")).collect(),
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
        let asked = Asked { is_named: name.is_some(), update, naming: "`SimulateOptions::name`" };
        let name = name.map_or_else(|| corpus.stem(), String::from);
        let _lock = database.lock_run(&name).await?;
        let earlier = database.find_run(&name).await?;
        let settings = self.settings(Run::common_norm(&earlier));
        let replacement = match earlier {
            Some(run) if !run.is_simulated() => {
                return Err(Error::Conflict(format!(
                    "the run {name:?} is real, and takes no simulated pairs; choose another name with `SimulateOptions::name`"
                )));
            }
            Some(run) if update => Some(Replacement::of(database, run, &corpus, asked).await?),
            Some(run) => {
                let Some(refusal) = needs_update(&run, &settings, &corpus) else { return database.recount(run).await };
                return Replacement::of(database, run, &corpus, asked).await.and(Err(refusal));
            }
            None => None,
        };
        let Self { model, seed, repeats, cer, shares } = self;
        let amount =
            cer.map(|cer| model.noise().amount_for(cer)).or(shares.map(Amount::Shares)).unwrap_or(Amount::AsLearnt);
        let transcripts = move |Utterance { id, part, text, .. }: &Utterance| {
            let draw = model.noise().for_text(text, amount)?;
            Ok((1..=repeats)
                .map(|repeat| draw(Random::new(seed, &format!("simulate {repeat}\0{id}\0{part}\0{text}"))))
                .collect())
        };
        bulk::store(database, &name, &settings, corpus, replacement, transcripts).await
    }
}

fn needs_update(run: &Run, settings: &RunSettings, corpus: &Corpus) -> Option<Error> {
    let (was, now) = (&run.settings, settings);
    let causes = [
        ("another corpus", run.corpus.sha256 != corpus.sha256),
        ("other columns", run.corpus.sha256 == corpus.sha256 && run.corpus.layout != corpus.layout),
        ("another model", was.simulation["model"] != now.simulation["model"]),
        ("another amount of noise", ["cer", "shares"].iter().any(|key| was.simulation[key] != now.simulation[key])),
        ("another seed", was.seed != now.seed),
        ("another number of repeats", was.conditions != now.conditions),
        ("another version of mishear", was.simulation["version"] != now.simulation["version"]),
    ];
    match Vec::from_iter(causes.into_iter().filter_map(|(cause, holds)| holds.then_some(cause))).join(" and ") {
        causes if causes.is_empty() => None,
        causes => Some(Error::Conflict(format!(
            "the run {:?} was simulated with {causes}; replace it with `SimulateOptions::update`, or start another run with `SimulateOptions::name`",
            run.name
        ))),
    }
}
