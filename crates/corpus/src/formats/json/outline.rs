//! What stands around the rows of a nested file, such as the passage of a question.

use std::collections::HashMap;
use std::sync::Arc;

use mishear_base::error::Result;

use crate::formats::json::document;
use crate::formats::support::writer::unreadable_copy;
use crate::io::spool::Spool;
use crate::row::fields::Fields;
use crate::row::location::{Location, Step};
use crate::row::paths::parse_paths;
use crate::schema::layout::Layout;

pub struct Outline {
    /// Where each row is, and whether it is one string.
    pub rows: Vec<(Location, bool)>,
    /// The rows, and the objects around them.
    objects: HashMap<Vec<Step>, Arc<Fields>>,
}

impl Outline {
    /// From a run's copy of the file.
    pub fn of(copy: &Spool, layout: &Layout) -> Result<Self> {
        let json = std::io::read_to_string(copy.reader()).map_err(unreadable_copy)?;
        let paths = parse_paths(&layout.text).map_err(unreadable_copy)?;
        let records = document::records(&serde_json::from_str(&json).map_err(unreadable_copy)?, &paths);
        let rows = Vec::from_iter(records.into_iter().map(|record| (record.at, record.is_string)));
        let around = rows.iter().flat_map(|(at, _)| (0..=at.0.len()).map(|depth| (at.0[..depth].to_vec(), "")));
        let (mut found, deepest) = (HashMap::from_iter(around), rows.iter().map(|(at, _)| at.0.len()).max());
        document::find_each(&json, &mut Vec::new(), deepest.unwrap_or(0), &mut found).map_err(unreadable_copy)?;
        let objects = found.into_iter().filter(|(_, json)| json.trim_start().starts_with('{'));
        Ok(Self { objects: objects.map(|(at, json)| (at, Fields::from_json(json).into())).collect(), rows })
    }

    /// The object at this place and those around it, from the outermost.
    pub fn around(&self, at: &Location) -> Vec<(Location, Arc<Fields>)> {
        let object = |depth| Some((Location(at.0[..depth].into()), Arc::clone(self.objects.get(&at.0[..depth])?)));
        (0..=at.0.len()).filter_map(object).collect()
    }
}
