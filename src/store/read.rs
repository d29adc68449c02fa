//! Reading a run back, in corpus order.

use std::path::PathBuf;

use futures_util::TryStreamExt;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use super::{CLEAN, Database, Failure, Run, Within};
use crate::audio::Shelf;
use crate::error::Result;
use crate::score::{Norm, Score};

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
    /// Under [`Norm::Standard`]. [`Score::of`] gives any other.
    pub score: Score,
    /// `None` where nothing was synthesised.
    pub voice: Option<String>,
    /// What was done to the audio: `clean` if nothing.
    pub condition: String,
    /// Warnings such as `looping` and `unspoken`.
    pub flags: Vec<String>,
    /// The WAV file that the recogniser heard.
    pub audio: Option<PathBuf>,
    pub(crate) position: u64,
    pub(crate) fields: String,
}

impl Pair {
    pub(crate) fn score_under(&self, norm: Norm) -> Result<Score> {
        if norm == Norm::Standard { Ok(self.score) } else { Score::of(&self.text, &self.asr_text, norm) }
    }
}

/// One take that a run calls for.
pub enum Slot {
    Done(Pair),
    /// The pair has no transcript.
    Failed(Pair, Failure),
    Pending,
}

impl Database {
    /// The pairs of the run called `name`, in corpus order. Failed and unfinished takes have none:
    /// [`Outcome`](crate::Outcome) counts those.
    pub async fn pairs(&self, name: &str) -> Result<Vec<Pair>> {
        let mut pairs = Vec::new();
        self.each_slot(&self.run(Some(name)).await?, |slot| {
            if let Slot::Done(pair) = slot {
                pairs.push(pair);
            }
            Ok(())
        })
        .await?;
        Ok(pairs)
    }

    /// Streams one snapshot of the run, even while it is being written.
    pub(crate) async fn each_slot(&self, run: &Run, mut visit: impl FnMut(Slot) -> Result<()>) -> Result<()> {
        let query = "
            SELECT u.id, u.text, u.position, u.fields, v.name,
                t.asr_text, t.errors, t.ref_chars, t.flags, t.audio_sha256, f.stage, f.reason
            FROM utterances u
            LEFT JOIN voices v ON v.run = u.run AND u.recording IS NULL
            LEFT JOIN takes t ON t.utterance = u.key AND t.voice = coalesce(v.name, '')
            LEFT JOIN failures f ON f.utterance = u.key AND f.voice = coalesce(v.name, '')
            WHERE u.run = ?
            ORDER BY u.position, u.part, v.name";
        let shelf = self.shelf();
        let mut rows = sqlx::query(query).bind(run.key).fetch(&self.pool);
        while let Some(row) = rows.try_next().await.within(self)? {
            visit(slot(&row, &shelf).within(self)?)?;
        }
        Ok(())
    }
}

fn slot(row: &SqliteRow, shelf: &Shelf) -> sqlx::Result<Slot> {
    let optional = |index| row.try_get::<Option<&str>, _>(index);
    let count = |index| row.try_get::<Option<u64>, _>(index).map(Option::unwrap_or_default);
    let pair = Pair {
        id: row.try_get(0)?,
        text: row.try_get(1)?,
        position: row.try_get(2)?,
        fields: row.try_get(3)?,
        voice: row.try_get(4)?,
        condition: CLEAN.into(),
        asr_text: optional(5)?.unwrap_or_default().into(),
        score: Score { errors: count(6)?, ref_chars: count(7)? },
        flags: optional(8)?.unwrap_or_default().split_terminator('|').map(str::to_owned).collect(),
        audio: optional(9)?.map(|sha256| shelf.clip_path(sha256)),
    };
    Ok(match (optional(5)?, optional(10)?) {
        (Some(_), _) => Slot::Done(pair),
        (None, Some(stage)) => Slot::Failed(pair, Failure { stage: stage.into(), reason: row.try_get(11)? }),
        (None, None) => Slot::Pending,
    })
}
