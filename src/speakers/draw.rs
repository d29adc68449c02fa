//! A run's speakers, and which of them says each utterance.

use mishear_base::error::Result;
use mishear_base::random::Random;
use mishear_corpus::{Fields, Utterance};
use mishear_text::lang::Language;
use serde_json::{Value, json};

use super::mergers;
use super::population::Population;
use super::speaker::Speaker;
use crate::tts::Voice;

pub struct Speakers {
    all: Vec<Speaker>,
    /// Rows with the same cell in this column have the same speaker.
    column: Option<String>,
    seed: u64,
    /// All that decides who they are, beside the run's voices and seed.
    pub settings: Value,
}

impl Speakers {
    /// Each habit's values are dealt out evenly, so that every seed gives the population's own spread. Each is dealt by
    /// itself, so that a change to one leaves the others as they were.
    pub fn draw(population: &Population, voices: &[Voice], language: &dyn Language, seed: u64) -> Result<Self> {
        let size = population.size;
        let deal = |purpose: &str| {
            let mut places = Vec::from_iter((0..size).map(|rank| (rank as f64 + 0.5) / size as f64));
            Random::new(seed, &format!("speakers' {purpose}")).shuffle(&mut places);
            places
        };
        let speaker = |(index, place): (usize, f64)| Speaker {
            name: format!("s{:0width$}", index + 1, width = size.to_string().len()),
            voice: (place * voices.len() as f64) as u16,
            habits: Default::default(),
            mergers: Vec::new(),
            seed: Random::new(seed, &format!("speaker {index}")).bits(),
        };
        let mut all = Vec::from_iter(deal("voices").into_iter().enumerate().map(speaker));
        let follows = |speaker: &Speaker| {
            voices.get(usize::from(speaker.voice)).is_some_and(|voice| voice.capabilities().follows_manner)
        };
        for (&habit, spread) in &population.habits {
            for (speaker, place) in all.iter_mut().zip(deal(habit.name())) {
                let value = spread.at(place).filter(|_| !habit.is_of_the_voice() || follows(speaker));
                speaker.habits.extend(value.map(|value| (habit, value)));
            }
        }
        for (name, &share) in &population.mergers {
            mergers::find(&[name], language).map_err(|cause| population.refusal(&cause))?;
            for (speaker, _) in
                all.iter_mut().zip(deal(name)).filter(|(speaker, place)| *place < share && follows(speaker))
            {
                speaker.mergers.push(name.clone());
                speaker.mergers = mergers::find(&speaker.mergers, language)?;
            }
        }
        let has_manner =
            population.habits.keys().any(|habit| habit.is_of_the_voice()) || !population.mergers.is_empty();
        for voice in voices.iter().filter(|voice| has_manner && !voice.capabilities().follows_manner) {
            tracing::warn!(
                "the voice {:?} gets a speaker's carelessness, room and device, but not their pace, pitch, pauses, slips or mergers",
                voice.name
            );
        }
        Ok(Self { all, column: None, seed, settings: json!({ "population": population.settings() }) })
    }

    pub fn tied_by(mut self, column: Option<String>) -> Self {
        self.settings["column"] = json!(column);
        Self { column, ..self }
    }

    /// In an order that means nothing.
    pub fn into_all(self) -> Vec<Speaker> {
        self.all
    }

    /// Who says it, and the seed of how they say it.
    pub fn of(&self, utterance: &Utterance) -> (&Speaker, u64) {
        let own = json!([utterance.id, utterance.part]);
        let whom = self.tie(utterance).map_or_else(|| own.clone(), Value::from);
        let speaker = &self.all[Random::new(self.seed, &format!("speaker of {whom}")).below(self.all.len())];
        (speaker, Random::new(self.seed, &format!("manner of {own}")).bits())
    }

    /// What ties it to others. An empty cell ties it to none.
    pub fn tie(&self, utterance: &Utterance) -> Option<String> {
        let cell = self.column.as_ref().map(|column| Fields::from_json(&utterance.fields).text(column))?;
        Some(cell.trim().to_owned()).filter(|cell| !cell.is_empty())
    }
}
