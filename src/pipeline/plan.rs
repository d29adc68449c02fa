//! Compares a corpus with what its run has stored, and lists the takes still to make. Writes nothing.

use std::collections::HashMap;
use std::fmt;

use sha2::{Digest, Sha256};

use super::sweep::{Sweep, Variant};
use crate::corpus::{Corpus, Layout, Utterance};
use crate::error::Result;
use crate::files;
use crate::store::{Database, Run, StoredUtterance};

const ROWS_TOGETHER: usize = 16;

/// A take to make.
#[derive(Clone, Copy)]
pub struct Todo {
    /// An index into the corpus's utterances.
    pub row: usize,
    pub variant: Variant,
    pub failed_before: bool,
}

/// The rows that this process works on.
#[derive(Clone, Copy)]
pub struct Scope {
    pub limit: usize,
    pub shard: usize,
    pub shards: usize,
}

impl Scope {
    /// Rows are dealt in turn, so that a corpus sorted by length still gives even shards.
    fn holds(self, position: usize) -> bool {
        position <= self.limit && (position - 1) % self.shards == self.shard
    }
}

#[derive(Default)]
pub struct Plan {
    pub todo: Vec<Todo>,
    /// Takes that are stored and still hold.
    pub done: u64,
    pub changes: Changes,
    /// The rows to write, and the ids and parts of stored rows to delete first.
    pub put: Vec<usize>,
    pub drop: Vec<(String, String)>,
    /// The hash of each row's recording, where it could be read.
    pub recordings: HashMap<usize, String>,
}

/// How a corpus differs from the rows that its run has.
#[derive(Debug, Default, PartialEq)]
pub struct Changes {
    added: usize,
    changed: usize,
    removed: usize,
    moved: bool,
}

impl Changes {
    pub fn any(&self) -> bool {
        *self != Self::default()
    }
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self { added: 0, changed: 0, removed: 0, moved: true } => f.write_str("the same rows in another order"),
            Self { added, changed, removed, .. } => {
                write!(f, "rows: {added} added, {changed} changed, {removed} removed")
            }
        }
    }
}

/// A stored row, with digests in place of its texts.
struct Known {
    position: usize,
    text: u128,
    fields: u128,
    recording: Option<(String, Option<String>)>,
    done: Vec<Variant>,
    failed: Vec<Variant>,
}

/// The rows that a run has, by id and part. `None` for a new run.
pub struct Stored(Option<HashMap<(String, String), Known>>);

impl Stored {
    pub async fn read(run: Option<(&Database, &Run)>, sweep: &Sweep) -> Result<Self> {
        let Some((database, run)) = run else { return Ok(Self(None)) };
        let indices = |names: Vec<[String; 2]>| {
            names.iter().filter_map(|[voice, condition]| sweep.find(voice, condition)).collect()
        };
        let mut rows = HashMap::new();
        let keep = |StoredUtterance { utterance, recording_sha256, done, failed }| {
            let known = Known {
                position: utterance.position,
                text: sound_digest(&run.corpus.layout, &utterance),
                fields: digest(&utterance.fields),
                recording: utterance.recording.map(|path| (path, recording_sha256)),
                done: indices(done),
                failed: indices(failed),
            };
            rows.insert((utterance.id, utterance.part), known);
        };
        database.each_utterance(run, keep).await?;
        Ok(Self(Some(rows)))
    }
}

impl Plan {
    /// Reads every recording, to hash it. Only the rows in `scope` get takes.
    pub fn new(corpus: &Corpus, stored: Stored, sweep: &Sweep, scope: Scope) -> Self {
        let mut plan = Self::default();
        let is_new = stored.0.is_none();
        let mut stored = stored.0.unwrap_or_default();
        for (row, utterance) in corpus.utterances().enumerate() {
            let known =
                plan.compare(corpus, row, &utterance, stored.remove(&(utterance.id.clone(), utterance.part.clone())));
            let (done, failed) = known.map(|known| (known.done, known.failed)).unwrap_or_default();
            plan.done += done.len() as u64;
            let missing = sweep
                .variants(&utterance)
                .into_iter()
                .filter(|variant| scope.holds(utterance.position) && !done.contains(variant));
            plan.todo.extend(missing.map(|variant| Todo { row, variant, failed_before: failed.contains(&variant) }));
        }
        // Takes that share their speech are kept apart, or all but one worker would wait for it.
        plan.todo.sort_by_key(|todo| (todo.row / ROWS_TOGETHER, todo.variant.condition));
        plan.changes.removed = stored.len();
        plan.drop.extend(stored.into_keys());
        if is_new {
            plan.changes = Changes::default();
        }
        plan
    }

    /// Notes how the row has changed, and returns what is stored of it if its takes still hold.
    fn compare(&mut self, corpus: &Corpus, row: usize, now: &Utterance, known: Option<Known>) -> Option<Known> {
        let mut sha256 = now.recording.as_ref().and_then(|path| files::sha256_of_file(&corpus.locate(path)).ok());
        let before = known.as_ref().and_then(|known| known.recording.clone());
        if let Some((_, hash)) =
            before.as_ref().filter(|(path, _)| sha256.is_none() && Some(path) == now.recording.as_ref())
        {
            // A recording that has gone missing is no reason to discard its transcript.
            sha256.clone_from(hash);
        }
        self.recordings.extend(sha256.clone().map(|sha256| (row, sha256)));

        let Some(known) = known else {
            self.changes.added += 1;
            self.put.push(row);
            return None;
        };
        let same_sound = before.as_ref().map(|(_, hash)| hash) == now.recording.as_ref().map(|_| &sha256);
        // Mending a recording that failed is a retry, not a change.
        let mended = before.is_some() && now.recording.is_some() && known.done.is_empty();
        let holds = known.text == sound_digest(&corpus.layout, now)
            && (same_sound || mended)
            && (now.fault.is_none() || known.done.is_empty());
        let changed = !holds || known.fields != digest(&now.fields);
        let moved = known.position != now.position;
        self.changes.changed += usize::from(changed);
        self.changes.moved |= moved;
        if changed || moved || !same_sound {
            self.put.push(row);
        }
        if !holds {
            self.drop.push((now.id.clone(), now.part.clone()));
        }
        holds.then_some(known)
    }
}

/// Of all in a row that decides its takes, a recording aside.
fn sound_digest(layout: &Layout, utterance: &Utterance) -> u128 {
    digest(&format!("{}\0{}", utterance.text, layout.to_say(utterance)))
}

fn digest(text: &str) -> u128 {
    u128::from_le_bytes(Sha256::digest(text).as_chunks().0[0])
}
