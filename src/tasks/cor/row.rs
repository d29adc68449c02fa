//! One generated question, as its file holds it.

use serde::Serialize;

use super::phrasing::{Phrased, Variation};
use super::scene::Scene;
use super::trace;

#[derive(Serialize)]
pub struct Row {
    pub id: String,
    pub text: String,
    pub landmarks: String,
    pub target_direction: String,
    pub training_target: String,
    pub variation_type: &'static str,
    pub spatial_relations: String,
    #[serde(skip)]
    pub(super) scene: Scene,
}

impl Row {
    pub fn new(scene: Scene, variation: Variation, Phrased { text, or }: Phrased) -> Self {
        let (mut clauses, mut facings) = (scene.clauses.clone(), vec![scene.facing]);
        if let Some(relation) = or {
            let place = clauses[0].1.clone();
            facings.push(scene.speaker.direction_of(&place).facing_if(relation));
            clauses.push((relation, place));
        }
        // Sorted, so that the order does not tell which reading the scene began with.
        facings.sort();
        clauses.sort();
        Self {
            id: String::new(),
            text,
            landmarks: scene.landmarks(),
            target_direction: facings.iter().map(|facing| facing.label()).collect::<Vec<_>>().join("|"),
            training_target: trace::write(&scene.speaker, &clauses, &facings),
            variation_type: variation.name(),
            spatial_relations: clauses
                .iter()
                .map(|(relation, _)| relation.word())
                .collect::<Vec<_>>()
                .join(if or.is_some() { "|" } else { "," }),
            scene,
        }
    }
}
