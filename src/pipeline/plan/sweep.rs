//! Which voices and conditions each utterance gets, and the seed of each take.

use mishear_base::random::Random;
use mishear_corpus::Utterance;
use serde_json::json;

use crate::pipeline::execute::task::Variant;
use crate::speakers::{Speaker, Speakers};
use crate::tts::Manner;

/// The names are sorted, so that the order in which they were given decides nothing.
pub struct Sweep {
    pub voices: Vec<String>,
    pub conditions: Vec<String>,
    pub draw_one: bool,
    /// With these, an utterance has only its speaker's voice.
    pub speakers: Option<Speakers>,
    /// Those of all its speech.
    pub mergers: Vec<String>,
    pub seed: u64,
}

impl Sweep {
    pub fn variants(&self, utterance: &Utterance) -> Vec<Variant> {
        if utterance.is_left {
            return Vec::new();
        }
        let voices = match self.speaker(utterance) {
            _ if utterance.recording.is_some() => vec![None],
            Some((speaker, _)) => vec![Some(speaker.voice)],
            None => (0..self.voices.len() as u16).map(Some).collect(),
        };
        let conditions = |voice| (0..self.conditions.len() as u16).map(move |condition| Variant { voice, condition });
        let all: Vec<_> = voices.into_iter().flat_map(conditions).collect();
        if !self.draw_one {
            return all;
        }
        vec![all[Random::new(self.seed, &json!(["take", utterance.id, utterance.part]).to_string()).below(all.len())]]
    }

    /// The only voice and the only condition of its takes, where they are drawn.
    pub fn drawn(&self, utterance: &Utterance) -> [Option<String>; 2] {
        let is_drawn = self.draw_one || self.speakers.is_some();
        let first = is_drawn.then(|| self.variants(utterance).first().map(|&variant| self.names(variant))).flatten();
        first.map_or([None, None], |(voice, condition)| [voice, self.draw_one.then_some(condition)])
    }

    /// Who says it, and the seed of how they say it.
    pub fn speaker(&self, utterance: &Utterance) -> Option<(&Speaker, u64)> {
        Some(self.speakers.as_ref()?.of(utterance))
    }

    pub fn manner(&self, utterance: &Utterance) -> Manner {
        let manner = self.speaker(utterance).map(|(speaker, seed)| speaker.manner(seed));
        manner.unwrap_or_default().with_mergers(&self.mergers)
    }

    pub fn names(&self, variant: Variant) -> (Option<String>, String) {
        (
            variant.voice.map(|voice| self.voices[usize::from(voice)].clone()),
            self.conditions[usize::from(variant.condition)].clone(),
        )
    }

    pub fn find(&self, voice: &str, condition: &str) -> Option<Variant> {
        let index =
            |names: &[String], name: &str| names.iter().position(|known| known == name).map(|index| index as u16);
        Some(Variant { voice: index(&self.voices, voice), condition: index(&self.conditions, condition)? })
    }

    pub fn seed_of(&self, utterance: &Utterance, variant: Variant) -> u64 {
        Random::new(self.seed, &json!(["condition", utterance.id, utterance.part, self.names(variant)]).to_string())
            .bits()
    }
}
