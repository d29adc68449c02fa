//! A grid of named places, from a TOML file.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::files;
use mishear_base::message;
use serde::Deserialize;

use super::compass::Place;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Map {
    #[serde(skip)]
    pub(super) name: String,
    /// North first.
    rows: Vec<Vec<String>>,
    #[serde(default)]
    synonyms: BTreeMap<String, String>,
    #[serde(default)]
    generic: BTreeMap<String, String>,
}

impl Map {
    pub fn gongguan() -> Result<Self> {
        Self::parse(include_str!("../../../corpora/gongguan.toml"), "gongguan.toml")
    }

    pub fn taipei_station() -> Result<Self> {
        Self::parse(include_str!("../../../corpora/taipei-station.toml"), "taipei-station.toml")
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&files::read_text(path).cannot("read", path)?, &path.display().to_string())
    }

    pub(super) fn parse(text: &str, name: &str) -> Result<Self> {
        let bad = |cause: String| Error::Input(message!("cannot use the map {name}: {}", cause.trim_end()));
        let map = Self { name: name.into(), ..toml::from_str(text).map_err(|cause| bad(cause.to_string()))? };
        let mut seen = HashSet::new();
        for (number, row) in (1..).zip(&map.rows) {
            if row.len() != map.rows[0].len() {
                return Err(bad(format!("row {number} has {} cells, but row 1 has {}", row.len(), map.rows[0].len())));
            }
            for name in row.iter().filter(|name| !name.is_empty()) {
                if name.trim() != name || name.contains(['(', ')', '（', '）', ',', '，', '|', '\n']) {
                    return Err(bad(format!("row {number}: {name:?} has a comma, bracket, bar or outer space")));
                } else if !seen.insert(name) {
                    return Err(bad(format!("row {number}: {name:?} is on the map twice; number them")));
                }
            }
        }
        Ok(map)
    }

    pub(super) fn at(&self, x: i32, y: i32) -> Option<Place> {
        let name = self.rows.iter().rev().nth(y.try_into().ok()?)?.get(usize::try_from(x).ok()?)?;
        (!name.is_empty()).then(|| Place { name: name.clone(), x, y })
    }

    pub(super) fn places(&self) -> impl Iterator<Item = Place> {
        let width = self.rows.first().map_or(0, Vec::len) as i32;
        (0..self.rows.len() as i32).flat_map(move |y| (0..width).filter_map(move |x| self.at(x, y)))
    }

    pub(super) fn synonym(&self, name: &str) -> Option<String> {
        entry(&self.synonyms, name).map(|(part, other)| name.replace(part, other))
    }

    pub(super) fn generic(&self, name: &str) -> &str {
        entry(&self.generic, name).map_or("那個地標", |(_, phrase)| phrase)
    }
}

/// The entry with the longest key that is in `name`.
fn entry<'a>(table: &'a BTreeMap<String, String>, name: &str) -> Option<(&'a String, &'a String)> {
    table.iter().filter(|(part, _)| name.contains(*part)).max_by_key(|(part, _)| part.len())
}
