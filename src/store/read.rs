//! Reading a run back, in corpus order.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use mishear_base::error::{Error, Result};
use mishear_base::files::as_utf8;
use mishear_base::message;
use mishear_corpus::{Layout, SpokenText, non_finite};
use mishear_text::score::{Metric, Norm, Score};
use mishear_text::transcript::{Alternative, Details, Word};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Row};

use super::audio::AudioStore;
use super::database::{Database, LEFT, Within, over_takes};
use super::runs::Run;
use super::shared_rows::RowReader;
use super::{details, privacy};
use crate::run::{Failure, Take};

/// Rows cross from the reading thread in batches: waking the other for each row costs more than reading the row.
const ROWS_AT_ONCE: usize = 1024;

/// A clean text and what the recogniser heard.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Pair {
    /// The utterance's id.
    pub id: String,
    /// The clean text.
    pub text: String,
    /// The raw transcript.
    pub asr_text: String,
    /// Under [`norm`](Self::norm). [`Score::of`] gives any other.
    pub score: Score,
    /// The normaliser that its run was made with.
    pub norm: Norm,
    /// Where nothing was synthesised, what its row has in a column `voice`, if anything.
    pub voice: Option<String>,
    /// What was done to the audio: `clean` if nothing.
    pub condition: String,
    /// Warnings such as `looping` and `unspoken`.
    pub flags: Vec<String>,
    /// The WAV file that the recogniser heard.
    pub audio: Option<PathBuf>,
    /// The column that the text came from, where its row has several.
    pub text_column: Option<String>,
    /// In a run with [`Job::tokens`](crate::Job::tokens), the transcript in whole characters or words.
    pub tokens: Vec<Word>,
    /// In a run with [`Job::alternatives`](crate::Job::alternatives), the recogniser's hypotheses, best first.
    pub alternatives: Vec<Alternative>,
    pub(crate) seconds: Option<f64>,
    pub(crate) position: u64,
    /// Shared by the takes of one row.
    pub(crate) fields: Arc<str>,
    pub(crate) recording: Option<String>,
    pub(crate) backend: Option<String>,
    pub(crate) draws: Option<String>,
}

impl Pair {
    pub(crate) fn score_under(&self, metric: impl Into<Metric>) -> Result<Score> {
        match metric.into() {
            metric if metric == self.norm.into() => Ok(self.score),
            Metric { norm, unit } => Score::in_units(&self.text, &self.asr_text, norm, unit),
        }
    }

    /// What it spoke of its row, with the spans there.
    pub(crate) fn spoken_text(&self, layout: &Layout) -> Result<SpokenText> {
        let unreadable =
            |cause| Error::Database(message!("the spans of the row {:?} cannot be read: {cause}", self.id));
        layout.spoken_text(&self.fields, self.text_column.as_deref(), &self.text).map_err(unreadable)
    }
}

/// One take that a run calls for. Only a finished one has a transcript.
pub enum TakeState {
    Done(Pair),
    Failed(Pair, Failure),
    Pending(Pair),
}

impl TakeState {
    pub fn pair(&self) -> &Pair {
        let (Self::Done(pair) | Self::Failed(pair, _) | Self::Pending(pair)) = self;
        pair
    }

    pub fn into_take(self, run: &Run) -> Result<Take> {
        let (mut pair, is_done, failure) = match self {
            Self::Done(pair) => (pair, true, None),
            Self::Failed(pair, failure) => (pair, false, Some(failure)),
            Self::Pending(pair) => (pair, false, None),
        };
        pair.adopt_own_variant(run);
        let unreadable = |cause| Error::Database(message!("the row {:?} cannot be read: {cause}", pair.id));
        let mut row: serde_json::Map<_, _> = serde_json::from_str(&pair.fields).map_err(unreadable)?;
        row.shift_remove(non_finite::KEY);
        Ok(Take {
            row,
            draws: pair.draws.as_deref().map(serde_json::from_str).transpose().map_err(unreadable)?,
            id: pair.id,
            position: pair.position,
            text_column: pair.text_column,
            text: pair.text,
            recording: pair.recording,
            voice: pair.voice,
            condition: pair.condition,
            asr_text: is_done.then_some(pair.asr_text),
            tokens: pair.tokens,
            alternatives: pair.alternatives,
            score: is_done.then_some(pair.score),
            norm: pair.norm,
            flags: pair.flags,
            audio: pair.audio,
            seconds: pair.seconds,
            backend: pair.backend,
            failure,
        })
    }
}

impl Database {
    /// The pairs of the run called `name`, in corpus order. Failed and unfinished takes have none:
    /// [`takes`](Self::takes) gives those too.
    pub async fn pairs(&self, name: &str) -> Result<Vec<Pair>> {
        let (run, mut pairs) = (self.run(Some(name)).await?, Vec::new());
        self.each_take(&run, |state| {
            if let TakeState::Done(mut pair) = state {
                pair.adopt_own_variant(&run);
                pairs.push(pair);
            }
            Ok(())
        })
        .await?;
        Ok(pairs)
    }

    /// The rows that have no take, because all their texts are left as written. Each is given as a pair with no transcript.
    pub(crate) async fn rows_left(&self, run: &Run) -> Result<Vec<Pair>> {
        if !run.corpus.layout.may_leave() {
            return Ok(Vec::new());
        }
        let query = "
            SELECT fields, id, text, position, NULL, NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL
            FROM utterances WHERE run = ? GROUP BY position HAVING min(drawn_condition IS ?) ORDER BY position";
        let (mut reader, key) = (Reader::new(self, run), run.key);
        self.query(move |connection| {
            let pair = |row: &Row| Ok(reader.state(connection, row)?.pair().clone());
            Ok(connection.prepare(query)?.query_map((key, LEFT), pair)?.collect::<rusqlite::Result<_>>()?)
        })
        .await
    }

    pub(crate) async fn each_take(&self, run: &Run, mut visit: impl FnMut(TakeState) -> Result<()>) -> Result<()> {
        self.each_batch(run, |states| states.into_iter().try_for_each(&mut visit)).await
    }

    pub(crate) async fn each_batch(
        &self,
        run: &Run,
        mut visit: impl FnMut(Vec<TakeState>) -> Result<()>,
    ) -> Result<()> {
        self.batches(run).try_for_each(|batch| std::future::ready(visit(batch))).await
    }

    /// Streams one snapshot of the run, even while it is being written.
    pub(crate) fn batches<'a>(&'a self, run: &Run) -> impl Stream<Item = Result<Vec<TakeState>>> + Send + use<'a> {
        macro_rules! in_order {
            ($order:literal) => {
                over_takes!(
                    "SELECT u.fields, u.id, u.text, u.position, nullif(u.part, ''), u.recording, v.name, c.name, t.asr_text,
                        t.errors, t.ref_chars, t.flags, t.audio_sha256, t.seconds, t.backend, t.draws, f.stage, f.reason,
                        u.key",
                    $order
                )
            };
        }
        // SQLite would sort each utterance's takes even where there is only one.
        let query = match run.voices().len().max(run.conditions().len()) {
            ..=1 => in_order!("ORDER BY u.position, u.part"),
            _ => in_order!("ORDER BY u.position, u.part, v.name, c.name"),
        };
        let (mut reader, key) = (Reader::new(self, run), run.key);
        let start = async move {
            let (connection, (sender, receiver)) = (self.pool.lease().await?, async_channel::bounded(2));
            let last_sender = sender.clone();
            // It ends with an empty batch, so that a thread that dies cannot pass for one that finished.
            let mut read = move |connection: &Connection| {
                let mut statement = connection.prepare(query)?;
                let mut states = statement.query_map([key], |row| reader.state(connection, row))?.fuse();
                loop {
                    let batch: Vec<_> = states.by_ref().take(ROWS_AT_ONCE).collect::<rusqlite::Result<_>>()?;
                    if batch.is_empty() || sender.send_blocking(Ok(batch)).is_err() {
                        return anyhow::Ok(Vec::new());
                    }
                }
            };
            // A runtime would wait for a thread of its own, and so for whoever still holds the stream.
            std::thread::Builder::new().spawn(move || {
                let last = read(&connection);
                drop(connection);
                let _ = last_sender.send_blocking(last);
            })?;
            anyhow::Ok(stream::try_unfold(receiver, |receiver| async {
                let batch = receiver.recv().await.context("the thread that reads it ended early")??;
                anyhow::Ok((!batch.is_empty()).then_some((batch, receiver)))
            }))
        };
        stream::once(start).try_flatten().map(|batch| batch.within(self))
    }
}

/// Reads one run's takes, in corpus order.
struct Reader {
    audio_store: AudioStore,
    norm: Norm,
    details: Details,
    corpus_path: String,
    rows: RowReader,
}

impl Reader {
    fn new(database: &Database, run: &Run) -> Self {
        let (audio_store, rows) = (database.audio_store(), RowReader::new(run.key));
        let (norm, details) = (run.settings.norm, run.settings.details());
        Self { audio_store, norm, details, corpus_path: run.corpus.path.clone(), rows }
    }

    /// From the columns that [`Database::batches`] selects.
    fn state(&mut self, connection: &Connection, row: &Row) -> rusqlite::Result<TakeState> {
        let text = |column: usize| row.get::<_, Option<String>>(column);
        let count = |column: usize| row.get::<_, Option<u64>>(column).map(Option::unwrap_or_default);
        let long_text = |column: usize| match row.get_ref(column)? {
            ValueRef::Text(bytes) if let Ok(text) = as_utf8(bytes) => Ok(Some(text.into_owned())),
            _ => text(column),
        };
        let asr_text = long_text(8)?;
        let is_done = asr_text.is_some();
        let mut pair = Pair {
            fields: self.rows.fields(connection, row)?,
            id: row.get(1)?,
            text: long_text(2)?.unwrap_or_default(),
            position: row.get(3)?,
            text_column: text(4)?,
            recording: text(5)?,
            voice: text(6)?,
            condition: row.get(7)?,
            asr_text: asr_text.unwrap_or_default(),
            score: Score::new(count(9)?, count(10)?),
            norm: self.norm,
            flags: text(11)?.unwrap_or_default().split_terminator('|').map(str::to_owned).collect(),
            audio: text(12)?.map(|sha256| self.audio_store.clip_path(&sha256)),
            seconds: row.get(13)?,
            backend: text(14)?,
            draws: text(15)?,
            tokens: Vec::new(),
            alternatives: Vec::new(),
        };
        if is_done && !self.details.is_none() {
            let key = (row.get(18)?, pair.voice.as_deref().unwrap_or_default(), &*pair.condition);
            (pair.tokens, pair.alternatives) = details::read(connection, key, &pair.asr_text, self.details)?;
        }
        if is_done {
            return Ok(TakeState::Done(pair));
        }
        Ok(match text(16)?.zip(text(17)?) {
            Some((stage, reason)) => {
                TakeState::Failed(pair, Failure { stage, reason: privacy::without_folder(&reason, &self.corpus_path) })
            }
            None => TakeState::Pending(pair),
        })
    }
}
