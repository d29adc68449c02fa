//! Each row's id, packed into one string so that a million cost little.

use std::collections::HashMap;
use std::fmt::Write;
use std::hash::BuildHasher;

use mishear_base::Message;
use mishear_base::Remedy::{ReadColumns, ReadIdColumn};
use mishear_base::message;
use rustc_hash::FxBuildHasher;
use sha2::{Digest, Sha256};

use crate::row::fields::Fields;
use crate::row::store::RowStore;
use crate::schema::dialect::Dialect;
use crate::schema::layout::Layout;

#[derive(Default)]
pub struct Ids {
    /// What each begins with: its file's name, in a corpus of several.
    prefix: String,
    all: String,
    ends: Vec<usize>,
    /// How often each hash has been given so far.
    occurrences: HashMap<[u8; 6], u32>,
}

/// The id in a row's own cell, if it has one.
pub fn given(fields: &Fields, layout: &Layout) -> Option<String> {
    layout.id.as_ref().map(|column| fields.text(column)).filter(|id| !id.trim().is_empty())
}

impl Ids {
    pub fn after(prefix: String) -> Self {
        Self { prefix, ..Self::default() }
    }

    /// A row without an id gets its text's hash and a count, so that inserting a row renames no other.
    pub fn push(&mut self, given: Option<String>, texts: impl FnOnce() -> Vec<String>) {
        self.all += &self.prefix;
        match given {
            Some(id) => self.all += &id,
            None => {
                let hash = Sha256::digest(texts().join("\0")).as_chunks().0[0];
                let count = self.occurrences.entry(hash).or_default();
                *count += 1;
                let _ = write!(self.all, "{}-{count}", hex::encode(hash));
            }
        }
        self.ends.push(self.all.len());
    }

    /// Frees the counts, and refuses an id that two rows have.
    pub fn finish(&mut self, rows: &RowStore, layout: &Layout) -> Result<(), Message> {
        self.occurrences = HashMap::new();
        let remedy = match layout.format {
            Dialect::Csv { headerless: true, .. } => {
                message!("give that column another name with {ReadColumns}, such as speaker,text")
            }
            _ => message!("name another column with {ReadIdColumn}, or none to have ids made"),
        };
        let place = layout.format.place_word();
        match self.first_duplicate() {
            Some((first, second)) => Err(message!(
                "the duplicate id {:?} is on {place}s {} and {}; make ids unique, or {remedy}",
                self.get(first),
                rows.line(first),
                rows.line(second)
            )),
            None => Ok(()),
        }
    }

    pub fn get(&self, row: usize) -> &str {
        &self.all[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    pub fn first_duplicate(&self) -> Option<(usize, usize)> {
        // Sorting by hash first spares most comparisons of the ids themselves.
        let mut rows =
            Vec::from_iter((0..self.ends.len()).map(|row| (FxBuildHasher.hash_one(self.get(row)) as u32, row as u32)));
        let id = |row: u32| self.get(row as usize);
        rows.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| (id(a.1), a.1).cmp(&(id(b.1), b.1))));
        let equal = rows.windows(2).filter(|pair| pair[0].0 == pair[1].0 && id(pair[0].1) == id(pair[1].1));
        equal.map(|pair| (pair[0].1 as usize, pair[1].1 as usize)).min_by_key(|&(_, second)| second)
    }
}
