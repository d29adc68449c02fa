//! Reading a run back, in corpus order.

use std::path::PathBuf;

use futures_util::TryStreamExt;

use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use super::audio::AudioStore;
use super::{Database, Run, Within, over_takes};
use crate::run::Failure;
use crate::score::{Norm, Score};
use crate::util::error::Result;

/// Rows cross from SQLite's thread in batches: waking it for each row costs more than reading the row.
pub(super) const ROWS_AT_ONCE: usize = 2048;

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

impl Database {
    /// The pairs of the run called `name`, in corpus order. Failed and unfinished takes have none:
    /// [`Outcome`](crate::Outcome) counts those.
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

    /// Streams one snapshot of the run, even while it is being written.
    pub(crate) async fn each_batch(
        &self,
        run: &Run,
        mut visit: impl FnMut(Vec<TakeState>) -> Result<()>,
    ) -> Result<()> {
        let query = over_takes!(
            "SELECT u.id, u.text, u.position, u.fields, v.name, t.asr_text, t.errors, t.ref_chars, t.flags,
                t.audio_sha256, f.stage, f.reason, nullif(u.part, ''), t.seconds, c.name",
            "ORDER BY u.position, u.part, v.name, c.name"
        );
        let audio_store = self.audio_store();
        let mut batches = sqlx::query(query).bind(run.key).fetch(&self.pool).try_chunks(ROWS_AT_ONCE);
        while let Some(rows) = batches.try_next().await.map_err(|error| error.1).within(self)? {
            visit(
                rows.iter()
                    .map(|row| state(row, &audio_store, run.settings.norm))
                    .collect::<sqlx::Result<_>>()
                    .within(self)?,
            )?;
        }
        Ok(())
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
