//! A COR-style benchmark: the paper's task and set sizes, on maps and in words of our own.

use std::collections::HashSet;

use serde::Serialize;

use super::map::Map;
use super::phrasing::{Phrased, Variation, phrase};
use super::scene::Scene;
use super::{curriculum, trace};
use crate::util::error::{Error, Result};
use crate::util::random::Random;

const SPLITS: [(&str, usize); 3] = [("train", 3216), ("val", 688), ("test", 696)];
const CROSS_DOMAIN: usize = 540;
const EACH_VARIATION: usize = 100;
const EACH_AMBIGUITY: usize = 50;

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

/// Each file's name and content.
pub fn files(main: &Map, cross: &Map, seed: u64) -> Result<Vec<(String, String)>> {
    let sets = sets(main, cross, seed)?;
    let lines = |rows: &[Row]| rows.iter().map(|row| format!("{}\n", serde_json::json!(row))).collect();
    let stages = curriculum::files(&sets[0].1, &sets[1].1).map(|(name, content)| (name.to_owned(), content));
    Ok(sets.iter().map(|(name, rows)| (format!("{name}.jsonl"), lines(rows))).chain(stages).collect())
}

pub(super) fn sets(main: &Map, cross: &Map, seed: u64) -> Result<Vec<(&'static str, Vec<Row>)>> {
    let mut writer = Writer { random: Random::new(seed, "cor"), said: HashSet::new() };
    let mut quotas = Variation::LINGUISTIC.map(|variation| (variation, EACH_VARIATION)).to_vec();
    quotas.push((Variation::None, SPLITS.iter().map(|(_, size)| size).sum::<usize>() - 4 * EACH_VARIATION));
    let mut sets = split(writer.rows(main, &quotas)?);
    sets.push(("cross_domain", writer.rows(cross, &[(Variation::None, CROSS_DOMAIN)])?));
    let mut ambiguous = Vec::new();
    for variation in Variation::AMBIGUOUS {
        ambiguous.extend(writer.rows(main, &[(variation, EACH_AMBIGUITY)])?);
    }
    sets.push(("ambiguity", ambiguous));
    for (name, rows) in &mut sets {
        writer.random.shuffle(rows);
        (1..).zip(rows).for_each(|(number, row)| row.id = format!("{name}-{number:04}"));
    }
    Ok(sets)
}

struct Writer {
    random: Random,
    /// No utterance is written twice, in one set or in two.
    said: HashSet<String>,
}

impl Writer {
    /// Draws from the 15 combinations in turn, using each scene once. They stay level until the
    /// map has no more of one: a 10 by 10 grid holds only 256 scenes with all four relations.
    fn rows(&mut self, map: &Map, quotas: &[(Variation, usize)]) -> Result<Vec<Row>> {
        let mut piles = Scene::all(map);
        piles.iter_mut().for_each(|pile| self.random.shuffle(pile));
        let (mut rows, mut turn) = (Vec::new(), self.random.below(piles.len()));
        for &(variation, quota) in quotas {
            for _ in 0..quota {
                let row = (0..piles.len()).find_map(|_| {
                    turn = (turn + 1) % piles.len();
                    self.draw(&mut piles[turn], variation, map)
                });
                let remedy = if variation == Variation::LandmarkSynonym {
                    "[synonyms]"
                } else {
                    "places; a full 10 by 10 grid is enough"
                };
                rows.push(row.ok_or_else(|| {
                    Error::Input(format!(
                        "the map {} cannot give {quota} more rows of the type {:?}: add {remedy}",
                        map.name,
                        variation.name()
                    ))
                })?);
            }
        }
        Ok(rows)
    }

    fn draw(&mut self, pile: &mut Vec<Scene>, variation: Variation, map: &Map) -> Option<Row> {
        let (index, phrased) = pile.iter().enumerate().rev().find_map(|(index, scene)| {
            let phrased = phrase(scene, variation, map, &mut self.random)?;
            self.said.insert(phrased.text.clone()).then_some((index, phrased))
        })?;
        Some(Row::new(pile.remove(index), variation, phrased))
    }
}

impl Row {
    fn new(scene: Scene, variation: Variation, Phrased { text, or }: Phrased) -> Self {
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

/// Deals sorted rows to whichever split is furthest behind, so each gets its share of every kind.
fn split(mut rows: Vec<Row>) -> Vec<(&'static str, Vec<Row>)> {
    rows.sort_by_key(|row| (row.variation_type, row.spatial_relations.clone(), row.scene.facing));
    let mut sets: Vec<_> = SPLITS.iter().map(|&(name, size)| (name, Vec::with_capacity(size))).collect();
    for row in rows {
        let filled = |index: usize| (sets[index].1.len() as f64 + 0.5) / SPLITS[index].1 as f64;
        let behind = (0..SPLITS.len()).min_by(|&a, &b| filled(a).total_cmp(&filled(b))).unwrap_or(0);
        sets[behind].1.push(row);
    }
    sets
}
