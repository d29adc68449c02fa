//! Each row's id, packed into one string so that a million cost little.

use std::collections::HashMap;
use std::fmt::Write;

use sha2::{Digest, Sha256};

use super::table::Row;
use super::{Fields, Format, Layout, text_of};

#[derive(Default)]
pub struct Ids {
    all: String,
    ends: Vec<usize>,
}

impl Ids {
    /// A row without an id gets its text's hash and a count, so that inserting a row renames no other.
    pub fn of(rows: &[Row], layout: &Layout) -> Result<Self, String> {
        let (mut ids, mut occurrences) = (Self::default(), HashMap::<[u8; 6], u32>::new());
        for row in rows {
            let fields = Fields::from_json(&row.json);
            match layout.id.as_ref().map(|column| fields.text(column)).filter(|id| !id.trim().is_empty()) {
                Some(id) => ids.all += &id,
                None => {
                    let texts: Vec<_> = layout.text.iter().map(|column| text_of(row, &fields, column)).collect();
                    let hash = Sha256::digest(texts.join("\0")).as_chunks().0[0];
                    let count = occurrences.entry(hash).or_default();
                    *count += 1;
                    let _ = write!(ids.all, "{}-{count}", hex::encode(hash));
                }
            }
            ids.ends.push(ids.all.len());
        }
        let remedy = match layout.format {
            Format::Csv { headerless: true, .. } => {
                "give that column another name with --columns, such as speaker,text"
            }
            _ => "name another column with --id-column",
        };
        match ids.first_duplicate() {
            Some((first, second)) => Err(format!(
                "the duplicate id {:?} is on lines {} and {}; make ids unique, or {remedy}",
                ids.get(first),
                rows[first].line,
                rows[second].line
            )),
            None => Ok(ids),
        }
    }

    pub fn get(&self, row: usize) -> &str {
        &self.all[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    fn first_duplicate(&self) -> Option<(usize, usize)> {
        let mut rows: Vec<_> = (0..self.ends.len()).collect();
        rows.sort_unstable_by_key(|&row| (self.get(row), row));
        let neighbours = rows.windows(2).map(|pair| (pair[0], pair[1]));
        neighbours.filter(|&(first, second)| self.get(first) == self.get(second)).min_by_key(|&(_, second)| second)
    }
}
