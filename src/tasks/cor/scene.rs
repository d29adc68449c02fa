//! A speaker, the way they face, and the landmarks that they mention.

use super::compass::{Direction, Place, Relation};
use super::map::Map;

#[derive(Debug, Clone)]
pub struct Scene {
    pub speaker: Place,
    pub facing: Direction,
    pub clauses: Vec<(Relation, Place)>,
}

impl Scene {
    /// Every scene on the map, in a list for each of the 15 combinations of relations.
    pub fn all(map: &Map) -> Vec<Vec<Self>> {
        let with = |combination: usize| {
            let scene = |speaker: Place, facing: Direction| {
                let relations = Relation::ALL.into_iter().filter(|&relation| combination >> relation as usize & 1 == 1);
                let clause = |relation| {
                    let (dx, dy) = facing.towards(relation).step();
                    Some((relation, map.at(speaker.x + dx, speaker.y + dy)?))
                };
                Some(Self { clauses: relations.map(clause).collect::<Option<_>>()?, speaker, facing })
            };
            map.places()
                .flat_map(|speaker| Direction::ALL.map(|facing| scene(speaker.clone(), facing)))
                .flatten()
                .collect()
        };
        (1..16).map(with).collect()
    }

    /// The coordinate string, with the speaker's place first.
    pub fn landmarks(&self) -> String {
        let places = [&self.speaker].into_iter().chain(self.clauses.iter().map(|(_, place)| place));
        places.map(Place::to_string).collect::<Vec<_>>().join(", ")
    }
}
