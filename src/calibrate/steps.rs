//! The steps of a calibration, in order.

use std::collections::{BTreeMap, HashMap};

use mishear_base::Remedy::CalibrationBudget;
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::threads::{blocking, cores, try_map};
use mishear_corpus::Corpus;
use mishear_text::lang::Language;
use mishear_text::score::Thresholds;

use super::calibrated::{Calibrated, Summary};
use super::fit::{Evidence, Fit, LEVELS, Profiles, in_common};
use super::levers::{self, Lever};
use super::measured::{self, Measured};
use super::sentences::{self, FEWEST, Sentence};
use super::trials::{Halt, Heard, Trials};
use crate::audit::likeness::Judged;
use crate::speakers::{Habit, Population, Spread};
use crate::store::Pair;
use crate::tts::Voice;

/// The sentences that the plain voices say, to be measured.
const PLAIN: usize = 56;
/// The levels of carelessness that are always tried.
const USUAL_LEVELS: usize = LEVELS.len() - 1;
/// Recordings with no more than this times the errors of clean speech are clean.
const AS_CLEAN: f64 = 1.05;
/// Above this median, too many speakers would stand at the last level that was tried.
const HIGH_MEDIAN: f64 = 1.2;

/// For each sentence: its recording, the usual levels, one lever and its held-out take.
pub fn takes_for(sentences: usize) -> usize {
    (USUAL_LEVELS + 3) * sentences + sentences.min(PLAIN)
}

/// How many leave room for one more take of each: by a clean voice, or at the last level.
pub fn sentences_within(budget: usize) -> Result<usize> {
    let most = (budget / (USUAL_LEVELS + 5)).max(budget.saturating_sub(PLAIN) / (USUAL_LEVELS + 4));
    if most < FEWEST {
        let least = takes_for(FEWEST) + FEWEST;
        return Err(Error::Input(message!(
            "{CalibrationBudget} is {budget} takes, and a calibration needs {least} or more"
        )));
    }
    Ok(most)
}

pub struct Steps<'a> {
    trials: Trials<'a>,
    budget: usize,
    language: &'static dyn Language,
    voices: Vec<Voice>,
    real: Profiles,
    /// The recordings by their ids, and the plain voices. `None` for pairs with no audio.
    measured: Option<(BTreeMap<String, Measured>, Vec<Measured>)>,
}

impl<'a> Steps<'a> {
    pub async fn run(
        mut trials: Trials<'a>,
        corpus: Corpus,
        mut sentences: Vec<Sentence>,
        budget: usize,
    ) -> Result<Calibrated, Halt> {
        let (path, has_audio, template) = (corpus.path.clone(), corpus.layout.transcript.is_none(), trials.template);
        let language = template.norm.language();
        let voices = template.voices.clone().map_or_else(|| Voice::usual(language), Ok)?;
        let real = trials.real(corpus, &sentences).await?;
        sentences.retain(|sentence| real.pairs.contains_key(&sentence.id));
        sentences::require_enough(&path, sentences.len(), real.fault.as_deref())?;
        let (halves, is_by_speaker) = sentences::halves(&sentences);
        let mut steps = Self { trials, budget, language, voices, real: profiles(&real)?, measured: None };

        let plain = steps.speak("plain", &sentences[..sentences.len().min(PLAIN)], &Population::plain("trial")).await?;
        let (population, held_out) = match steps.clean_voice(&sentences, &plain).await? {
            Some(clean) => (Population::plain("clean"), vec![clean]),
            None => {
                if has_audio {
                    let plain = measure(&plain, &[]).await?.into_values().collect();
                    steps.measured = Some((measure(&real, &sentences).await?, plain));
                }
                steps.fit_and_test(&sentences, &halves).await?
            }
        };
        let summary = Summary { path, has_audio, is_by_speaker, takes: steps.trials.spent, seed: template.seed };
        Ok(Calibrated::new(population, steps.voices, summary, &sentences, &real, &held_out)?)
    }

    async fn speak(&mut self, label: &str, sentences: &[Sentence], population: &Population) -> Result<Heard, Halt> {
        self.trials.speak(label, sentences, population, &self.voices).await
    }

    /// The takes of the clearest voice, if the recordings have no more errors. That is then the only voice.
    async fn clean_voice(&mut self, sentences: &[Sentence], plain: &Heard) -> Result<Option<Heard>, Halt> {
        // On so few sentences, clean recordings can have a few more errors than the plain voices.
        if !self.is_as_clean(plain, 1.1 * AS_CLEAN)? || !self.may_add(sentences.len()) {
            return Ok(None);
        }
        let voices = if self.trials.template.voices.is_some() { self.voices.clone() } else { self.voices[..1].into() };
        let clean = self.trials.speak("held-out", sentences, &Population::plain("trial"), &voices).await?;
        if !self.is_as_clean(&clean, AS_CLEAN)? {
            return Ok(None);
        }
        self.voices = voices;
        Ok(Some(clean))
    }

    fn is_as_clean(&self, heard: &Heard, times: f64) -> Result<bool> {
        let both = in_common(&[&self.real, &profiles(heard)?]);
        Ok(both[0].errors() as f64 <= times * both[1].errors() as f64)
    }

    /// Adds these takes to the plan, if the budget has room for them.
    fn may_add(&mut self, takes: usize) -> bool {
        let has_room = self.trials.spent + self.trials.planned + takes <= self.budget;
        self.trials.planned += if has_room { takes } else { 0 };
        has_room
    }

    async fn fit_and_test(
        &mut self,
        all: &[Sentence],
        halves: &[Vec<Sentence>; 2],
    ) -> Result<(Population, Vec<Heard>), Halt> {
        let starts = [self.measured_on(&halves[0])?, self.measured_on(&halves[1])?];
        let mut evidence = [Evidence::default(), Evidence::default()];
        for side in 0..2 {
            evidence[side] = self.try_out(side, &halves[side], &starts[side]).await?;
        }
        if evidence.iter().any(|evidence| evidence.fit().median > HIGH_MEDIAN) && self.may_add(all.len()) {
            for side in 0..2 {
                evidence[side].levels.push(self.at_level(side, &halves[side], &starts[side], USUAL_LEVELS).await?);
            }
        }
        let (fits, mut held_out) = (evidence.each_ref().map(Evidence::fit), Vec::new());
        for (side, start) in starts.into_iter().enumerate() {
            let population = self.fitted(start, fits[side]);
            held_out.push(self.speak(&format!("held-out-{}", 2 - side), &halves[1 - side], &population).await?);
        }
        let takes = profiles(&held_out[0])?.into_iter().chain(profiles(&held_out[1])?).collect();
        Ok((self.fitted(self.measured_on(all)?, Evidence::joined(evidence).fit_after(&fits, &takes)), held_out))
    }

    /// With the habits that are not fitted. Pairs with no audio are taken to sound as the built-in population does.
    fn measured_on(&self, sentences: &[Sentence]) -> Result<Population> {
        let mut population = Population::plain("trial");
        match &self.measured {
            Some((real, plain)) => {
                let real = Vec::from_iter(sentences.iter().filter_map(|sentence| real.get(&sentence.id)));
                population.habits = measured::habits(&real, &Vec::from_iter(plain));
            }
            None => population.habits = Population::find("everyday")?.in_language(self.language)?.habits,
        }
        population.habits.retain(|habit, _| !levers::is_fitted(*habit));
        levers::assume(&mut population);
        population.habits.retain(|habit, _| !habit.is_of_the_voice() || self.has_manner());
        Ok(population)
    }

    fn has_manner(&self) -> bool {
        self.voices.iter().any(|voice| voice.capabilities().follows_manner)
    }

    async fn try_out(&mut self, side: usize, sentences: &[Sentence], start: &Population) -> Result<Evidence, Halt> {
        let real = sentences.iter().filter_map(|sentence| Some((sentence.id.clone(), *self.real.get(&sentence.id)?)));
        let mut evidence = Evidence { real: real.collect(), ..Evidence::default() };
        for level in 0..USUAL_LEVELS {
            evidence.levels.push(self.at_level(side, sentences, start, level).await?);
        }
        if !self.has_manner() {
            self.trials.planned -= sentences.len();
            return Ok(evidence);
        }
        for lever in Lever::ALL {
            let mut population = with_level(start, 1);
            lever.set(1.0, &mut population, self.language);
            let third = Vec::from_iter(sentences.iter().skip(lever as usize).step_by(Lever::ALL.len()).cloned());
            let label = format!("trial-{}-{}", side + 1, lever.name());
            evidence.levers[lever as usize] = profiles(&self.speak(&label, &third, &population).await?)?;
        }
        Ok(evidence)
    }

    /// The levels share their speech, so each after the first costs only its recognition.
    async fn at_level(
        &mut self,
        side: usize,
        sentences: &[Sentence],
        start: &Population,
        level: usize,
    ) -> Result<Profiles, Halt> {
        let label = format!("trial-{}-carelessness-{}", side + 1, LEVELS[level]);
        Ok(profiles(&self.speak(&label, sentences, &with_level(start, level)).await?)?)
    }

    fn fitted(&self, mut population: Population, fit: Fit) -> Population {
        population.habits.extend(fit.carelessness().map(|spread| (Habit::Carelessness, spread)));
        Lever::ALL
            .into_iter()
            .zip(fit.amounts)
            .for_each(|(lever, amount)| lever.set(amount, &mut population, self.language));
        population
    }
}

fn with_level(start: &Population, level: usize) -> Population {
    let mut population = start.clone();
    population.habits.insert(Habit::Carelessness, Spread::of_all([LEVELS[level]]));
    population
}

fn profiles(heard: &Heard) -> Result<Profiles> {
    let profile = |pair: &Pair| {
        let Judged { profile, is_looping, pair, .. } = Judged::new(pair, pair.norm.into(), Thresholds::default())?;
        Ok((pair.id.clone(), if is_looping { profile.without_errors() } else { profile }))
    };
    heard.pairs.values().map(profile).collect()
}

async fn measure(heard: &Heard, sentences: &[Sentence]) -> Result<BTreeMap<String, Measured>> {
    let rates = HashMap::<_, _>::from_iter(sentences.iter().map(|sentence| (&sentence.id, sentence.bit_rate)));
    let takes = Vec::from_iter(heard.pairs.values().map(|pair| (pair.clone(), rates.get(&pair.id).copied().flatten())));
    let of =
        |(pair, rate): &(Pair, Option<f64>)| Ok(Measured::of(pair, *rate)?.map(|measured| (pair.id.clone(), measured)));
    blocking(move || Ok(try_map(&takes, cores(), of)?.into_iter().flatten().collect())).await
}
