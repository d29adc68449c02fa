//! Scores and stores a whole run whose transcripts need no speech, all or none.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use mishear_base::Remedy;
use mishear_base::error::Result;
use mishear_base::threads::lock;
use mishear_corpus::{Corpus, Utterance};
use mishear_text::score::{Norm, Score};
use serde_json::json;
use tokio::sync::mpsc;

use super::losses::{Asked, Fate, Losses, no_successor};
use super::reading::Rereading;
use crate::run::{Failure, NewTake, RunSettings};
use crate::store::{CorpusFile, Database, Imported, Run, StoredUtterance, privacy};

const TAKES_IN_A_BATCH: usize = 1000;

/// Enough utterances to share among the cores, where each has many takes.
const FEWEST_IN_A_BATCH: usize = 32;

/// A corpus that is to take the place of a run's rows.
pub struct Replacement {
    run: Run,
    losses: Losses,
    rereading: Rereading,
    /// Whether it has just the rows that the run has, in their order, and is read in the same way.
    pub is_the_same: bool,
    naming: Remedy,
}

/// Whether the run has recorded this very file, here, and reads it in the same way.
pub fn is_recorded(database: &Database, run: &Run, corpus: &Corpus) -> bool {
    (&run.corpus.sha256, &run.corpus.layout) == (&corpus.sha256, &corpus.layout)
        && json!(run.corpus.layout.extras) == json!(corpus.layout.extras)
        && run.corpus.is_where(corpus, database.path()) != Some(false)
}

impl Replacement {
    /// Refuses a corpus that is not the run's, or that is read without its spans.
    pub async fn of(database: &Database, run: Run, corpus: &Corpus, asked: Asked) -> Result<Self> {
        let (mut losses, find, was) = (Losses::default(), corpus.finder(), &run.corpus.layout);
        let has_same_columns = (&was.text, &was.transcript) == (&corpus.layout.text, &corpus.layout.transcript);
        let (mut stored_count, mut same) = (0, 0);
        let note = |stored: StoredUtterance| {
            let before = &stored.utterance;
            let fate = match find(&before.id, &before.part).map(|index| (index, corpus.utterance(index))) {
                Some((index, now)) => match now? {
                    now if now.is_left && !before.is_left && now.text == before.text => Fate::Left(index),
                    // The row holds all that its take does.
                    now if has_same_columns && now.text == before.text && now.fields == before.fields => {
                        same += usize::from(now.position == before.position);
                        Fate::Stands(index)
                    }
                    _ => Fate::Changed(index),
                },
                None => Fate::Gone,
            };
            losses.note(&stored, fate);
            stored_count += 1;
            Ok(())
        };
        database.each_utterance(&run, note).await?;
        losses.require_same_corpus(&run, corpus, database.path(), asked)?;
        let rereading = Rereading::of(&run, &corpus.layout, asked.naming)?;
        let is_the_same = [stored_count, corpus.utterances().size_hint().0] == [same; 2] && !rereading.any();
        Ok(Self { run, losses, rereading, is_the_same, naming: asked.naming })
    }

    /// For [the same](Self::is_the_same) rows: keeps every take, and notes the file that they now come from.
    pub async fn keep(self, database: &Database, corpus: &Corpus) -> Result<Imported> {
        tracing::info!("{} has the run's rows in another file; the run notes its hash", corpus.path.display());
        database.recount(database.note_corpus(&self.run, &CorpusFile::new(corpus, database.path())).await?).await
    }

    fn approve(&self, corpus: &Corpus, failures: &BTreeMap<usize, String>) -> Result<()> {
        let successors = self.losses.successors(corpus)?;
        let mut required = successors.iter().filter(|each| each.is_certain || each.excused.is_empty());
        if let Some((&index, reason)) = required.find_map(|successor| failures.get_key_value(&successor.index)) {
            return Err(no_successor(corpus, index, reason));
        }
        let faults = failures.iter().map(|(&index, reason)| Ok((index, reason.clone())));
        self.losses.require_rows_gone(&self.run, corpus, &self.rereading, faults, self.naming)?;
        self.rereading.lines().for_each(|line| tracing::info!("updating the run ({line})"));
        Ok(())
    }
}

/// `transcripts` gives an utterance one for each of the run's conditions.
pub async fn store(
    database: &Database,
    name: &str,
    settings: &RunSettings,
    corpus: Corpus,
    replacement: Option<Replacement>,
    transcripts: impl Fn(&Utterance) -> Result<Vec<String>> + Send + Sync + 'static,
) -> Result<Imported> {
    let (source, norm, takes) = (CorpusFile::new(&corpus, database.path()), settings.norm, settings.conditions.len());
    let shared = Arc::new((corpus, Mutex::new(BTreeMap::new())));
    // The next batch is scored while SQLite writes this one.
    let ((sender, batches), scoring, is_update) = (mpsc::channel(4), Arc::clone(&shared), replacement.is_some());
    tokio::task::spawn_blocking(move || {
        let (corpus, failures) = &*scoring;
        let outcomes = |index, row: Utterance| {
            let fail = |stage: &str, reason: &str| {
                if is_update {
                    lock(failures).insert(index, reason.to_owned());
                }
                Failure { stage: stage.into(), reason: privacy::without_folder(reason, &corpus.path) }
            };
            let outcomes = match &row.fault {
                _ if row.is_left => Vec::new(),
                Some(fault) => (0..takes).map(|_| Err(fail("read", fault))).collect(),
                None => {
                    let empty = || fail("score", &format!("{}: {NOTHING_TO_SCORE}", corpus.place(index)));
                    let score = |transcript| Ok(score(&row.text, transcript, norm)?.ok_or_else(empty));
                    transcripts(&row)?.into_iter().map(score).collect::<Result<_>>()?
                }
            };
            Ok((row, outcomes))
        };
        let size = (TAKES_IN_A_BATCH / takes).max(FEWEST_IN_A_BATCH);
        // The receiver goes at the first error.
        corpus.map_batches(size, outcomes).chain([Ok(Vec::new())]).all(|batch| sender.blocking_send(batch).is_ok())
    });
    let approve = || replacement.map_or(Ok(()), |replacement| replacement.approve(&shared.0, &lock(&shared.1)));
    database.import(name, settings, &source, batches, approve).await
}

const NOTHING_TO_SCORE: &str = "the reference is empty but for punctuation and marks";

fn score(text: &str, asr_text: String, norm: Norm) -> Result<Option<NewTake>> {
    let (score, flags) = Score::with_flags(text, &asr_text, norm)?;
    Ok((score.ref_chars > 0).then_some(NewTake { asr_text, score, flags, heard: None }))
}
