//! An experiment's runs. Each has one corpus, one voice or population, one recogniser and one condition, so that a
//! longer list adds runs and changes none. They share their speech through the database's audio folder.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_corpus::Corpus;
use mishear_text::lang;

use super::file::{CorpusEntry, ExperimentFile, Settings};
use crate::api::SimulateOptions;
use crate::asr::{Asr, Recogniser, RecogniserOptions, Whisper};
use crate::job::Job;
use crate::run::Preset;
use crate::simulate::ErrorModel;
use crate::speakers::Population;
use crate::tts::Voice;

pub struct PlannedRun {
    pub name: String,
    pub corpus: String,
    /// Its speakers, its recogniser and its condition, as a table shows them.
    pub factors: [String; 3],
    maker: Maker,
}

#[derive(Clone)]
enum Maker {
    Speech(Speakers, Arc<dyn Asr>, String),
    Simulation(ErrorModel),
}

#[derive(Clone)]
enum Speakers {
    Voice(Voice),
    Population(Population),
}

/// What makes a run.
pub enum Work {
    Job(Box<Job>),
    Simulation(Box<Corpus>, ErrorModel, SimulateOptions),
}

/// Those of one recogniser come together, so that its model can go when they are made. Loads no model.
pub fn plan(file: &ExperimentFile, options: &RecogniserOptions) -> Result<Vec<PlannedRun>> {
    let (settings, folder, is_fast) = (&file.settings, file.folder(), file.settings.preset == Some(Preset::Fast));
    let (speakers, options) =
        (speakers(settings, folder)?, RecogniserOptions { trim_encoder: is_fast, ..options.clone() });
    let or = |names: &[String], usual: &str| if names.is_empty() { vec![usual.into()] } else { names.to_vec() };
    let mut makers = Vec::new();
    for entry in or(&settings.recognisers, Whisper::DEFAULT_MODEL) {
        let (name, asr) = match Path::new(&entry).extension().and_then(|ending| ending.to_str()) {
            Some("model") => {
                let model = Maker::Simulation(ErrorModel::read(folder.join(&entry))?);
                makers.push(([String::new(), last_part(&entry).into(), "simulated".into()], model));
                continue;
            }
            Some("toml") => {
                Recogniser::read(folder.join(&entry), &options).map(|own| (own.name().into(), own.asr()))?
            }
            _ => (last_part(&entry).to_owned(), Arc::new(Whisper::named_in(folder, &entry, &options)) as _),
        };
        for (who, speakers) in &speakers {
            for condition in or(&settings.conditions, "clean") {
                let is_file = condition.ends_with(".toml") && folder.join(&condition).is_file();
                let (shown, condition) = match is_file {
                    true => (last_part(&condition).into(), folder.join(&condition).to_string_lossy().into_owned()),
                    false => (condition.clone(), condition),
                };
                makers.push((
                    [who.clone(), name.clone(), shown],
                    Maker::Speech(speakers.clone(), Arc::clone(&asr), condition),
                ));
            }
        }
    }
    let extra = [
        is_fast.then(|| "fast".into()),
        (settings.alternatives > 0).then(|| format!("best{}", settings.alternatives)),
        settings.tokens.then(|| "tokens".into()),
        (settings.seed != 0).then(|| format!("seed{}", settings.seed)),
    ];
    let (mut runs, mut names) = (Vec::new(), HashSet::new());
    for ((factors, maker), corpus) in
        makers.iter().flat_map(|maker| file.corpora.keys().map(move |corpus| (maker, corpus)))
    {
        let parts = [corpus].into_iter().chain(factors).chain(extra.iter().flatten()).filter(|part| !part.is_empty());
        let name =
            Vec::from_iter(parts.map(|part| part.replace(|c: char| !c.is_alphanumeric() && !"-+.".contains(c), "_")))
                .join(".");
        if !names.insert(name.to_lowercase()) {
            return Err(Error::Input(message!(
                "{}: two runs would be called {name}; list each thing once",
                file.path.display()
            )));
        }
        runs.push(PlannedRun { name, corpus: corpus.clone(), factors: factors.clone(), maker: maker.clone() });
    }
    Ok(runs)
}

/// Of a path or a hub's name, without the ending of a file of ours.
fn last_part(name: &str) -> &str {
    name.trim_end_matches('/').rsplit('/').next().unwrap_or(name).trim_end_matches(".toml").trim_end_matches(".model")
}

fn speakers(settings: &Settings, folder: &Path) -> Result<Vec<(String, Speakers)>> {
    let find = |name: &String| if folder.join(name).is_file() { folder.join(name) } else { name.into() };
    let mut voices =
        settings.voices.iter().map(|name| Voice::find(&find(name).to_string_lossy())).collect::<Result<Vec<_>>>()?;
    if voices.is_empty() && settings.speakers.is_empty() {
        voices.push(Voice::default_for(settings.language.as_deref().map_or(Ok(lang::default()), lang::find)?)?);
    }
    let populations = settings.speakers.iter().map(|name| Population::find(find(name)));
    let populations = populations.map(|found| found.map(|own| (own.name().into(), Speakers::Population(own))));
    voices.into_iter().map(|voice| Ok((voice.name().into(), Speakers::Voice(voice)))).chain(populations).collect()
}

impl PlannedRun {
    /// Reads its corpus. With `update`, a corpus that has been edited is taken in.
    pub fn work(&self, file: &ExperimentFile, update: bool) -> Result<Work> {
        let (settings, entry @ CorpusEntry { limit, speaker_column, .. }) =
            (&file.settings, &file.corpora[&self.corpus]);
        let (corpus, seed, language) = (entry.read()?, settings.seed, settings.language.clone());
        let (speakers, asr, condition) = match self.maker.clone() {
            Maker::Speech(speakers, asr, condition) => (speakers, asr, condition),
            Maker::Simulation(model) => {
                let options =
                    SimulateOptions { name: Some(self.name.clone()), language, seed, update, ..Default::default() };
                return Ok(Work::Simulation(corpus.into(), model, options));
            }
        };
        let [lexicon, noises, impulses] = [&settings.lexicon, &settings.noise_dir, &settings.impulse_dir]
            .map(|path| path.as_ref().map(|path| file.folder().join(path)));
        // A folder that the condition does not use would be refused.
        let [noises, impulses] = [(noises, "noise:"), (impulses, "reverb:files")]
            .map(|(folder, step)| folder.filter(|_| condition.contains(step) || condition.ends_with(".toml")));
        let job = (Job::new(corpus).name(&self.name).shared_asr(asr).conditions([condition]).seed(seed))
            .accent(settings.accent)
            .alternatives(settings.alternatives)
            .tokens(settings.tokens)
            .reuse_clauses(settings.preset == Some(Preset::Fast))
            .limit(limit.unwrap_or(usize::MAX))
            .update(update)
            .with_files(lexicon, noises, impulses);
        let job = match speakers {
            Speakers::Voice(voice) => job.voices([voice]),
            Speakers::Population(population) => {
                speaker_column.iter().fold(job.speakers(population), Job::speaker_column)
            }
        };
        Ok(Work::Job(language.into_iter().fold(job, Job::language).into()))
    }
}
