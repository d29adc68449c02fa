//! How a corpus is read: its columns' roles, its spans and what is left as written. A run keeps these as it keeps its settings.

use mishear_base::Remedy;
use mishear_base::Remedy::{ReadAudioColumn, ReadSpans};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_corpus::{Dialect, Layout};
use serde_json::{Value, json};

use crate::run::{Difference, differences};
use crate::store::Run;

#[derive(Default)]
pub struct Rereading(Vec<Difference>);

impl Rereading {
    /// Refuses to forget spans or recordings, since an option that is left out by mistake would be enough for that.
    /// `naming` is the option that names another run.
    pub fn of(run: &Run, now: &Layout, naming: Remedy) -> Result<Self> {
        let was = &run.corpus.layout;
        let forgotten = match &was.audio {
            _ if was.spans.is_some() && now.spans.is_none() && !now.ignores_labels => {
                message!("the spans {}; give {ReadSpans} again", json!(was.spans)["kind"])
            }
            Some(column) if now.audio.is_none() && now.columns.contains(column) && !run.is_simulated() => {
                message!("the recordings in {column:?}; give {ReadAudioColumn} again")
            }
            _ => return Ok(Self(differences(&record(was), &record(now)))),
        };
        Err(Error::Conflict(message!("the run {:?} has {forgotten}, or start another run with {naming}", run.name)))
    }

    pub fn any(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(ToString::to_string)
    }

    /// Whether a row that is still in the file may now go unread, or by another id.
    pub fn hides_rows(&self) -> bool {
        self.0.iter().any(|change| ["text_columns", "id_column", "sheet", "together"].contains(&&*change.path[0]))
    }
}

fn record(layout: &Layout) -> Value {
    let sheet = if let Dialect::Xlsx { sheet, .. } = &layout.format { Some(sheet) } else { None };
    let [spans, leave] = [json!(layout.spans), json!(layout.leave)].map(|value| match value {
        Value::Null => value,
        // As a list, so that it is compared and shown whole.
        _ => json!([value]),
    });
    json!({
        "text_columns": layout.text, "id_column": layout.id, "audio_column": layout.audio, "asr_column": layout.transcript,
        "spoken_column": layout.spoken, "sheet": sheet, "spans": spans, "leave": leave,
        "protect": layout.protect, "together": layout.together,
    })
}
