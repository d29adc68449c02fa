//! A row's cells, in order, each kept as the JSON that it came as: `1.50` stays `1.50`.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fmt;

use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

pub fn is_blank(cell: &str) -> bool {
    cell.chars().all(|c| c.is_whitespace() || c == '\u{1A}')
}

fn has_escapes(json: &str) -> bool {
    memchr::memchr(b'\\', json.as_bytes()).is_some()
}

#[derive(Debug, Clone)]
pub struct Cell(Box<RawValue>);

impl Cell {
    pub fn new(value: impl Serialize) -> Self {
        Self(serde_json::value::to_raw_value(&value).unwrap_or_default())
    }

    pub fn from_json(json: &str) -> Option<Self> {
        RawValue::from_string(json.into()).ok().map(Self)
    }

    pub fn json(&self) -> &str {
        self.0.get()
    }

    pub fn is_null(&self) -> bool {
        self.json() == "null"
    }

    pub fn is_nested(&self) -> bool {
        self.json().starts_with(['[', '{'])
    }

    /// As a table shows it: a string without its quotes, null as nothing, the rest as JSON.
    pub fn text(&self) -> String {
        self.as_text().into_owned()
    }

    /// As [`text`](Self::text), copied only if it has escapes.
    pub fn as_text(&self) -> Cow<'_, str> {
        let json = self.json();
        match json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(inner) if has_escapes(inner) => serde_json::from_str(json).map_or(json.into(), Cow::Owned),
            Some(inner) => inner.into(),
            None if self.is_null() => "".into(),
            None => json.into(),
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Fields(pub Vec<(String, Cell)>);

impl Fields {
    pub fn of(cells: impl IntoIterator<Item = (String, impl Serialize)>) -> Self {
        Self(cells.into_iter().map(|(name, value)| (name, Cell::new(value))).collect())
    }

    /// Reads what [`to_json`](Self::to_json) wrote.
    pub fn from_json(json: &str) -> Self {
        serde_json::from_str(json).unwrap_or_default()
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn get(&self, column: &str) -> Option<&Cell> {
        self.0.iter().find(|(name, _)| name == column).map(|(_, cell)| cell)
    }

    /// A cell's text; empty if there is no such cell.
    pub fn text(&self, column: &str) -> String {
        self.get(column).map(Cell::text).unwrap_or_default()
    }

    /// For a row that may be too wide to search for each of its cells.
    pub fn by_name(&self) -> HashMap<&str, &Cell> {
        self.0.iter().map(|(name, cell)| (name.as_str(), cell)).collect()
    }

    pub fn set(&mut self, column: &str, value: impl Serialize) {
        match self.0.iter_mut().find(|(name, _)| name == column) {
            Some((_, cell)) => *cell = Cell::new(value),
            None => self.push(column, value),
        }
    }

    pub fn push(&mut self, column: &str, value: impl Serialize) {
        self.0.push((column.to_owned(), Cell::new(value)));
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, cell)| (name, &cell.0)))
    }
}

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        const FEW: usize = 32;
        let mut later_names = HashSet::new();
        while let Some((name, mut value)) = map.next_entry::<String, Box<RawValue>>()? {
            let is_early = self.0.iter().take(FEW).any(|(early, _)| *early == name);
            if is_early || self.0.len() >= FEW && !later_names.insert(name.clone()) {
                return Err(de::Error::custom(format!("the key {name:?} appears twice")));
            }
            let is_string = value.get().starts_with('"');
            if is_string && has_escapes(value.get()) && value.get().contains("\\u") {
                // Checks that the escapes are whole characters, and gives a text one spelling.
                value = Cell::new(serde_json::from_str::<String>(value.get()).map_err(de::Error::custom)?).0;
            } else if !is_string && value.get().contains(['\n', '\r']) {
                // A bare line break can only be indentation.
                let one_line = value.get().split(['\n', '\r']).map(str::trim_start).collect();
                value = RawValue::from_string(one_line).map_err(de::Error::custom)?;
            }
            self.0.push((name, Cell(value)));
        }
        Ok(self)
    }
}
