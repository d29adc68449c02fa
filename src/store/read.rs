//! Reading a run back, in corpus order.

use std::path::PathBuf;

use futures_util::{Stream, StreamExt, TryStreamExt};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use super::audio::AudioStore;
use super::database::{Database, ROWS_AT_ONCE, Within, over_takes};
use super::runs::Run;
use crate::run::{Failure, Take};
use crate::score::{Norm, Score};
use crate::util::error::{Error, Result};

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
    /// `None` where nothing was synthesised.
    pub voice: Option<String>,
    /// What was done to the audio: `clean` if nothing.
    pub condition: String,
    /// Warnings such as `looping` and `unspoken`.
    pub flags: Vec<String>,
    /// The WAV file that the recogniser heard.
    pub audio: Option<PathBuf>,
    /// The column that the text came from, where its row has several.
    pub text_column: Option<String>,
    pub(crate) seconds: Option<f64>,
    pub(crate) position: u64,
    pub(crate) fields: String,
    pub(crate) recording: Option<String>,
    pub(crate) backend: Option<String>,
    pub(crate) draws: Option<String>,
}

impl Pair {
    pub(crate) fn score_under(&self, norm: Norm) -> Result<Score> {
        if norm == self.norm { Ok(self.score) } else { Score::of(&self.text, &self.asr_text, norm) }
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

    pub fn into_take(self) -> Result<Take> {
        let (pair, is_done, failure) = match self {
            Self::Done(pair) => (pair, true, None),
            Self::Failed(pair, failure) => (pair, false, Some(failure)),
            Self::Pending(pair) => (pair, false, None),
        };
        let unreadable = |cause| Error::Database(format!("the row {:?} cannot be read: {cause}", pair.id));
        Ok(Take {
            row: serde_json::from_str(&pair.fields).map_err(unreadable)?,
            draws: pair.draws.as_deref().map(serde_json::from_str).transpose().map_err(unreadable)?,
            id: pair.id,
            position: pair.position,
            text_column: pair.text_column,
            text: pair.text,
            recording: pair.recording,
            voice: pair.voice,
            condition: pair.condition,
            asr_text: is_done.then_some(pair.asr_text),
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
        let mut pairs = Vec::new();
        self.each_take(&self.run(Some(name)).await?, |state| {
            if let TakeState::Done(pair) = state {
                pairs.push(pair);
            }
            Ok(())
        })
        .await?;
        Ok(pairs)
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
        let query = over_takes!(
            "SELECT u.id, u.text, u.position, u.fields, v.name, t.asr_text, t.errors, t.ref_chars, t.flags,
                t.audio_sha256, f.stage, f.reason, nullif(u.part, ''), t.seconds, c.name, u.recording, t.backend, t.draws",
            "ORDER BY u.position, u.part, v.name, c.name"
        );
        let (audio_store, norm) = (self.audio_store(), run.settings.norm);
        sqlx::query(query).bind(run.key).fetch(&self.pool).try_chunks(ROWS_AT_ONCE).map(move |rows| {
            let rows = rows.map_err(|error| error.1).within(self)?;
            rows.iter().map(|row| state(row, &audio_store, norm)).collect::<sqlx::Result<_>>().within(self)
        })
    }
}

fn state(row: &SqliteRow, audio_store: &AudioStore, norm: Norm) -> sqlx::Result<TakeState> {
    let optional = |index| row.try_get::<Option<&str>, _>(index);
    let count = |index| row.try_get::<Option<u64>, _>(index).map(Option::unwrap_or_default);
    let pair = Pair {
        id: row.try_get(0)?,
        text: row.try_get(1)?,
        position: row.try_get(2)?,
        fields: row.try_get(3)?,
        voice: row.try_get(4)?,
        text_column: row.try_get(12)?,
        seconds: row.try_get(13)?,
        condition: row.try_get(14)?,
        recording: row.try_get(15)?,
        backend: row.try_get(16)?,
        draws: row.try_get(17)?,
        asr_text: optional(5)?.unwrap_or_default().into(),
        score: Score { errors: count(6)?, ref_chars: count(7)? },
        norm,
        flags: optional(8)?.unwrap_or_default().split_terminator('|').map(str::to_owned).collect(),
        audio: optional(9)?.map(|sha256| audio_store.clip_path(sha256)),
    };
    Ok(match (optional(5)?, optional(10)?) {
        (Some(_), _) => TakeState::Done(pair),
        (None, Some(stage)) => TakeState::Failed(pair, Failure { stage: stage.into(), reason: row.try_get(11)? }),
        (None, None) => TakeState::Pending(pair),
    })
}
