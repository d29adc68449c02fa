//! Which rows belong together, and which questions they hold. In a nested file, a passage and its questions are rows
//! of their own.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use mishear_base::error::Result;
use mishear_corpus::{Dialect, Fields, Layout, Location, Outline, members};

use super::cells::{self, Levels};
use crate::store::{Database, Pair, Run};

const ID_KEYS: [&str; 4] = ["id", "qid", "query_id", "question_id"];

/// What one question is made of.
#[derive(Clone, Copy)]
pub enum Unit<'a> {
    Take,
    /// The row, or the object around it, that has the label in this column.
    Row(&'a str),
    /// An item of the list in this column.
    Item(&'a str),
}

/// A question, before it has any take.
pub struct Slot {
    pub id: String,
    pub place: Location,
    pub levels: Levels,
}

pub struct Nesting<'a> {
    layout: &'a Layout,
    unit: Unit<'a>,
    files: Vec<NestedFile>,
}

struct NestedFile {
    /// The position of its first row.
    first: u64,
    outline: Outline,
    rows: HashSet<Location>,
}

impl<'a> Nesting<'a> {
    pub async fn of(database: &Database, run: &'a Run, unit: Unit<'a>) -> Result<Self> {
        let (layout, mut files, mut first) = (&run.corpus.layout, Vec::new(), 1);
        let is_nested = |dialect: &Dialect| matches!(dialect, Dialect::Document { .. }) && !matches!(unit, Unit::Take);
        let has_any = layout.each_file().iter().any(|file| is_nested(&file.format));
        let copies = if has_any { database.copies(run).await? } else { HashMap::new() };
        for file in layout.each_file() {
            if let Some(copy) = file.copy().filter(|_| is_nested(&file.format)).and_then(|hash| copies.get(hash)) {
                let outline = Outline::of(copy, layout)?;
                files.push(NestedFile {
                    first,
                    rows: outline.rows.iter().map(|(at, _)| at.clone()).collect(),
                    outline,
                });
            }
            first = file.end.saturating_add(1);
        }
        Ok(Self { layout, unit, files })
    }

    fn find(&self, pair: &Pair) -> Option<(&NestedFile, &(Location, bool))> {
        let file = self.files[..self.files.partition_point(|file| file.first <= pair.position)].last()?;
        Some((file, file.outline.rows.get((pair.position - file.first) as usize)?))
    }

    /// Where a take's row is, and whether that is one string.
    pub fn row(&self, pair: &Pair) -> (Location, bool) {
        self.find(pair).map(|(_, row)| row.clone()).unwrap_or_default()
    }

    /// What a take's texts are all within.
    pub fn place_of_texts(&self, pair: &Pair) -> Location {
        let ((row, is_string), texts) = (self.row(pair), self.layout.locations(pair.text_column.as_deref()));
        let is_shared = |depth: &usize| texts.iter().all(|text| text.0.starts_with(&texts[0].0[..*depth]));
        let depth = (0..=texts[0].0.len()).rfind(is_shared).filter(|_| !is_string);
        row.join(&texts[0].0[..depth.unwrap_or(0)])
    }

    /// Equal for the takes that may share a question. They come one after another.
    pub fn group(&self, pair: &Pair) -> (u64, Location) {
        let Some((file, (at, _))) = self.find(pair) else { return (pair.position, Location::default()) };
        let holder = self.holder(pair).and_then(|levels| Some(levels.last()?.0.0.len()));
        let is_row = |depth: &usize| file.rows.contains(&Location(at.0[..*depth].into()));
        let depth = (0..=at.0.len()).find(is_row).into_iter().chain(holder).min();
        (file.first, Location(at.0[..depth.unwrap_or(0)].into()))
    }

    fn levels(&self, pair: &Pair) -> Levels {
        let own = |at: &Location| (at.clone(), Arc::new(Fields::from_json(&pair.fields)));
        match self.find(pair) {
            Some((file, (at, false))) => file.outline.around(at),
            Some((file, (at, true))) => file.outline.around(at).into_iter().chain([own(at)]).collect(),
            None => vec![own(&Location::default())],
        }
    }

    /// The levels down to the innermost one that has the label or the list.
    fn holder(&self, pair: &Pair) -> Option<Levels> {
        let (Unit::Row(name) | Unit::Item(name)) = self.unit else { return None };
        let mut levels = self.levels(pair);
        levels.truncate(levels.iter().rposition(|(_, fields)| cells::has(fields, name, self.layout))? + 1);
        Some(levels)
    }

    /// The questions of one group, from a take of each of its rows.
    pub fn slots(&self, rows: &[&Pair]) -> Vec<Slot> {
        let ids = HashMap::<_, _>::from_iter(rows.iter().map(|row| (self.row(row).0, &row.id)));
        let (mut slots, mut seen) = (Vec::new(), HashSet::new());
        for (row, levels) in rows.iter().filter_map(|row| Some((row, self.holder(row)?))) {
            let Some((place, fields)) = levels.last().filter(|(place, _)| seen.insert(place.clone())) else { continue };
            let id =
                ids.get(place).map(|id| id.to_string()).or_else(|| id_in(fields)).unwrap_or_else(|| row.id.clone());
            match self.unit {
                Unit::Item(name) => slots.extend(self.items(&id, &levels, name)),
                _ => slots.push(Slot { id, place: place.clone(), levels }),
            }
        }
        let unlabelled = rows.first().filter(|_| slots.is_empty() && !matches!(self.unit, Unit::Item(_)));
        slots.extend(unlabelled.map(|row| Slot {
            id: row.id.clone(),
            place: self.row(row).0,
            levels: self.levels(row),
        }));
        slots
    }

    fn items(&self, id: &str, levels: &Levels, name: &str) -> Vec<Slot> {
        let Some((place, fields)) = levels.last() else { return Vec::new() };
        let key = self.layout.column(name).filter(|_| fields.get(name).is_none()).map_or(name, String::as_str);
        let list = fields.get(key).map(|list| list.json()).filter(|list| list.starts_with('['));
        let slot = |(index, (_, item)): (usize, (_, &str))| {
            let (place, own) = (place.key(key).index(index), Fields::from_json(item));
            let id = id_in(&own).unwrap_or_else(|| format!("{id}#{}", index + 1));
            Slot { id, levels: levels.iter().cloned().chain([(place.clone(), own.into())]).collect(), place }
        };
        list.and_then(|list| members(list).ok()).into_iter().flatten().enumerate().map(slot).collect()
    }
}

fn id_in(fields: &Fields) -> Option<String> {
    ID_KEYS.iter().find_map(|key| fields.get(key)).map(|id| id.text())
}
