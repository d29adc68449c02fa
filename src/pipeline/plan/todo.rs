//! Compares a corpus with what its run has stored, and lists the takes still to make. Writes nothing.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt;

use mishear_base::error::Result;
use mishear_corpus::{Corpus, LONGEST_TEXT, Layout, Utterance};
use serde_json::Value;

use super::sweep::Sweep;
use crate::pipeline::execute::task::Key;
use crate::pipeline::losses::{Fate, Losses};
use crate::pipeline::reading::Rereading;
use crate::store::{Database, Pair, Run, StoredUtterance};

/// A take to make.
#[derive(Clone, Copy)]
pub struct Todo {
    pub key: Key,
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
    pub fn holds(self, position: usize) -> bool {
        position <= self.limit && (position - 1) % self.shards == self.shard
    }

    /// A build's record with the number of shards, from which a merge names those that are missing.
    pub fn noted_in(self, mut build: Value) -> Value {
        if let Some(build) = build.as_object_mut().filter(|_| self.shards > 1) {
            build.insert("shards".into(), self.shards.into());
        }
        build
    }
}

pub struct Plan {
    pub scope: Scope,
    /// In the order of their keys.
    pub todo: Vec<Todo>,
    /// Takes that are stored and still hold.
    pub done: u64,
    /// Texts that are left as written.
    pub left: u64,
    pub changes: Changes,
    /// Whether each utterance is to be written, and the ids and parts of stored ones to delete first.
    pub put: Vec<bool>,
    pub drop: Vec<(String, String)>,
    /// Stored takes to delete, because they no longer stand.
    pub stale: Vec<Key>,
    pub losses: Losses,
    /// The takes that must be made before any is deleted.
    pub successors: BTreeSet<Key>,
    /// The hash of each utterance's recording, where it can be read or once could.
    pub recordings: HashMap<usize, String>,
    pub lacks_recording: HashSet<usize>,
}

/// How a corpus differs from the rows that its run has.
#[derive(Default)]
pub struct Changes {
    added: usize,
    changed: usize,
    removed: usize,
    moved: bool,
    pub rereading: Rereading,
}

impl Changes {
    pub fn any(&self) -> bool {
        self.added + self.changed + self.removed > 0 || self.moved || self.rereading.any()
    }
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = match self {
            Self { added: 0, changed: 0, removed: 0, moved, .. } => {
                moved.then(|| "the same rows in another order".into())
            }
            Self { added, changed, removed, .. } => {
                Some(format!("rows: {added} added, {changed} changed, {removed} removed"))
            }
        };
        f.write_str(&Vec::from_iter(rows.into_iter().chain(self.rereading.lines())).join("; "))
    }
}

impl Plan {
    /// The plan of a new run. Reads every recording, to hash it. Only the rows in `scope` get takes.
    pub fn new(corpus: &Corpus, sweep: &Sweep, scope: Scope) -> Result<Self> {
        let mut plan = Self {
            scope,
            todo: Vec::new(),
            done: 0,
            left: 0,
            changes: Changes::default(),
            put: Vec::new(),
            drop: Vec::new(),
            stale: Vec::new(),
            losses: Losses::default(),
            successors: BTreeSet::new(),
            recordings: HashMap::new(),
            lacks_recording: HashSet::new(),
        };
        let mut last_file = None;
        for (row, utterance) in (0..).zip(corpus.utterances()) {
            let utterance = utterance?;
            let sha256 =
                corpus.recording(row as usize, &utterance).and_then(|recording| recording.sha256(&mut last_file));
            plan.left += u64::from(utterance.is_left && !utterance.text.is_empty());
            plan.lacks_recording.extend((utterance.recording.is_some() && sha256.is_none()).then_some(row as usize));
            plan.recordings.extend(sha256.map(|sha256| (row as usize, sha256)));
            plan.put.push(true);
            if scope.holds(utterance.position) {
                let keys = sweep.variants(&utterance).into_iter().map(|variant| Key { row, variant });
                plan.todo.extend(keys.map(|key| Todo { key, failed_before: false }));
            }
        }
        Ok(plan)
    }

    /// Takes out what the run has stored. Its rows pass by one at a time, so memory does not grow with them.
    pub async fn subtract(&mut self, database: &Database, run: &Run, corpus: &Corpus, sweep: &Sweep) -> Result<()> {
        let (find, mut stored) = (corpus.finder(), vec![false; self.todo.len()]);
        self.changes.added = self.put.len();
        let visit = |known: StoredUtterance| {
            let row = find(&known.utterance.id, &known.utterance.part);
            self.changes.added -= usize::from(row.is_some());
            self.changes.removed += usize::from(row.is_none());
            let fate =
                row.map_or(Ok(Fate::Gone), |row| self.compare(corpus, sweep, row, &known, &run.corpus.layout))?;
            self.losses.note(&known, fate);
            let Fate::Stands(row) = fate else {
                self.drop.push((known.utterance.id, known.utterance.part));
                return Ok(());
            };
            let key = |[voice, condition]: &[String; 2]| {
                sweep.find(voice, condition).map(|variant| Key { row: row as u32, variant })
            };
            for key in known.done.iter().filter_map(key) {
                self.done += 1;
                if let Some(index) = self.find(key) {
                    stored[index] = true;
                }
            }
            for key in known.failed.iter().filter_map(key) {
                if let Some(index) = self.find(key) {
                    self.todo[index].failed_before = true;
                }
            }
            Ok(())
        };
        database.each_utterance(run, visit).await?;
        let mut stored = stored.into_iter();
        self.todo.retain(|_| stored.next() == Some(false));
        Ok(())
    }

    /// Plans to make the `stale` takes again. They, and those of changed rows, stay until the `successors` are made.
    pub fn replace(&mut self, stale: Vec<Key>, successors: BTreeSet<Key>) {
        self.todo.extend(stale.iter().map(|&key| Todo { key, failed_before: false }));
        self.todo.sort_by_key(|todo| todo.key);
        self.done -= stale.len() as u64;
        (self.stale, self.successors) = (stale, successors);
    }

    /// Whether its takes are kept aside until all are made.
    pub fn is_staged(&self) -> bool {
        !self.successors.is_empty()
    }

    /// A function from a stored take to its key, unless its row has changed or is gone.
    pub fn holding<'a>(&'a self, corpus: &'a Corpus, sweep: &'a Sweep) -> impl Fn(&Pair) -> Option<Key> + 'a {
        let (find, dropped) =
            (corpus.finder(), HashSet::<_>::from_iter(self.drop.iter().map(|(id, part)| (&**id, &**part))));
        move |pair| {
            let (id, part) = (&*pair.id, pair.text_column.as_deref().unwrap_or_default());
            let row = find(id, part).filter(|_| !dropped.contains(&(id, part)))? as u32;
            Some(Key { row, variant: sweep.find(pair.voice.as_deref().unwrap_or_default(), &pair.condition)? })
        }
    }

    /// A take's index in [`todo`](Self::todo).
    pub fn find(&self, key: Key) -> Option<usize> {
        self.todo.binary_search_by_key(&key, |todo| todo.key).ok()
    }

    /// The takes from this index on, in groups that share their speech.
    pub fn tasks_from(&self, index: usize) -> impl Iterator<Item = &[Todo]> {
        self.todo[index..].chunk_by(|a, b| a.key.task() == b.key.task())
    }

    /// Notes how the row has changed, and returns what that means for its takes.
    fn compare(
        &mut self,
        corpus: &Corpus,
        sweep: &Sweep,
        row: usize,
        known: &StoredUtterance,
        layout: &Layout,
    ) -> Result<Fate> {
        let (now, before) = (corpus.utterance(row)?, &known.utterance);
        if let Some(sha256) = known.recording_sha256.as_ref().filter(|_| now.recording == before.recording) {
            // A recording that has gone missing is no reason to discard its transcript.
            self.recordings.entry(row).or_insert_with(|| sha256.clone());
        }
        let same_sound = before.recording.is_some() == now.recording.is_some()
            && known.recording_sha256.as_ref() == self.recordings.get(&row);
        // Mending a recording that failed is a retry, not a change.
        let mended = before.recording.is_some() && now.recording.is_some() && known.done.is_empty();
        let words = |layout: &Layout, utterance: &Utterance| (utterance.text.clone(), layout.to_say(utterance));
        // A take that was made keeps its place, though its row is past the limit on length.
        let is_sound = now.fault.is_none() || now.text.chars().count() > LONGEST_TEXT;
        let holds = words(layout, before) == words(&corpus.layout, &now)
            && sweep.speakers.as_ref().is_none_or(|speakers| speakers.tie(before) == speakers.tie(&now))
            && before.is_left == now.is_left
            && (same_sound || mended)
            && (is_sound || known.done.is_empty());
        let changed = !holds || before.fields != now.fields;
        let moved = before.position != now.position;
        self.changes.changed += usize::from(changed);
        self.changes.moved |= moved;
        self.put[row] = changed || moved || !same_sound;
        Ok(match now.is_left && now.text == before.text {
            _ if holds => Fate::Stands(row),
            true => Fate::Left(row),
            false => Fate::Changed(row),
        })
    }
}
