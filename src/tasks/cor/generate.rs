//! A COR-style benchmark: the paper's task and set sizes, on maps and in words of our own.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::output::Output;
use mishear_base::random::Random;

use super::curriculum;
use super::map::Map;
use super::phrasing::{Variation, phrase};
use super::row::Row;
use super::scene::Scene;

const SPLITS: [(&str, usize); 3] = [("train", 3216), ("val", 688), ("test", 696)];
const CROSS_DOMAIN: usize = 540;
const EACH_VARIATION: usize = 100;
const EACH_AMBIGUITY: usize = 50;

/// What [`generate`] draws from.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct GenerateOptions {
    /// One seed always gives the same bytes.
    pub seed: u64,
    /// A TOML file with the map of the main and ambiguity sets. By default, Gongguan.
    pub map: Option<PathBuf>,
    /// The same for the cross-domain set. By default, Taipei Station.
    pub cross_map: Option<PathBuf>,
    /// Whether files that hold something else may be replaced.
    pub overwrite: bool,
}

/// Writes a COR-style benchmark and its training curriculum into `folder`.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// mishear::cor::generate(&folder, &Default::default())?;
/// assert_eq!(std::fs::read_to_string(folder.path().join("test.jsonl"))?.lines().count(), 696);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn generate(folder: impl AsRef<Path>, options: &GenerateOptions) -> Result<()> {
    let main = options.map.as_deref().map_or_else(Map::gongguan, Map::read)?;
    let cross = options.cross_map.as_deref().map_or_else(Map::taipei_station, Map::read)?;
    let contents = files(&main, &cross, options.seed)?;
    let folder = Output::new(folder).overwrite(options.overwrite).inputs(&options.map).inputs(&options.cross_map);
    folder.check_folder()?;
    contents.iter().try_for_each(|(name, content)| folder.join(name).check_for(content.as_bytes()))?;
    contents.iter().try_for_each(|(name, content)| folder.join(name).write(content.as_bytes()))
}

/// Each file's name and content.
pub(super) fn files(main: &Map, cross: &Map, seed: u64) -> Result<Vec<(String, String)>> {
    let sets = sets(main, cross, seed)?;
    let lines = |rows: &[Row]| rows.iter().map(|row| format!("{}\n", serde_json::json!(row))).collect();
    let stages = curriculum::files(&sets);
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
                    Error::Input(message!(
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
