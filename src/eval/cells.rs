//! The cells that a prompt or a label can name: a question's own, and those of whatever stands around it.

use std::sync::Arc;

use mishear_corpus::{Cell, Edit, Fields, Layout, Location, Step, json_at};

/// A question and the objects around it, from the outermost. Each has its place in the file, or else in its row.
pub type Levels = Vec<(Location, Arc<Fields>)>;

/// Each is as it was written, so `1.50` stays `1.50`.
pub struct Cells<'a> {
    pub levels: &'a Levels,
    pub edits: Vec<Edit>,
    pub layout: &'a Layout,
}

impl Cells<'_> {
    /// The cell that a user means by a column's name, or by a way into one such as `choices[0]` or `answers.text`.
    pub fn get(&self, name: &str) -> Option<Cell> {
        self.whole(name).or_else(|| self.whole(self.layout.column(name)?)).or_else(|| {
            let Location(steps) = way_into(name)?;
            let [Step::Key(column), inside @ ..] = &steps[..] else { return None };
            Cell::from_json(json_at(self.whole(column)?.json(), &Location(inside.into()))?)
        })
    }

    fn whole(&self, key: &str) -> Option<Cell> {
        let (at, cell) = self.levels.iter().rev().find_map(|(at, fields)| Some((at, fields.get(key)?)))?;
        let at = at.key(key);
        match &Vec::from_iter(self.edits.iter().filter_map(|edit| edit.inside(&at)))[..] {
            [] => Some(cell.clone()),
            edits => Cell::from_json(&Edit::apply(edits, cell.json()).ok()?),
        }
    }

    /// For a message. A file that has a key for each of its items has too many to list.
    pub fn names(&self) -> Vec<&str> {
        let few = self.levels.iter().filter(|(at, fields)| !at.0.is_empty() || fields.0.len() <= 100);
        few.flat_map(|(_, fields)| fields.0.iter().map(|(name, _)| name.as_str())).collect()
    }
}

fn way_into(name: &str) -> Option<Location> {
    Location::parse(&format!("$.{}", name.strip_prefix("$.").unwrap_or(name)))
}

/// Whether an object has the cell that a name begins with.
pub fn has(fields: &Fields, name: &str, layout: &Layout) -> bool {
    let first = way_into(name).and_then(|Location(steps)| steps.into_iter().next());
    let first = if let Some(Step::Key(key)) = &first { Some(key) } else { None };
    fields.get(name).is_some() || first.into_iter().chain(layout.column(name)).any(|key| fields.get(key).is_some())
}
