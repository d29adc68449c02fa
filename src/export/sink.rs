//! What a format is given, and what it must do.

use std::collections::HashMap;
use std::path::Path;

use mishear_base::Remedy::{JobKeepAudioFalse, JobUpdate};
use mishear_base::error::{Error, Result};
use mishear_base::files;
use mishear_base::message;
use mishear_corpus::{Labels, Spool};
use mishear_text::score::spans::{Follower, Moved};
use mishear_text::score::{Flagged, Metric, Norm, Score, Thresholds};

use super::destination::Destination;
use super::matching::Target;
use super::options::{ExportOptions, FlaggedTakes};
use crate::store::{Pair, Run};

/// Takes the chosen takes one by one, in corpus order.
pub trait Sink: Send {
    fn write(&mut self, pair: &Pair) -> Result<()>;
    /// A row that has no take, because its texts are left as written.
    fn write_unchanged(&mut self, _row: &Pair) -> Result<()> {
        Ok(())
    }
    /// A take that failed or is unfinished, which only a table has room for.
    fn write_unmade(&mut self, take: &Pair) -> Result<()> {
        Err(Error::Conflict(message!("the take {:?} changed during the export; try again", take.id)))
    }
    fn finish(self: Box<Self>) -> Result<()>;
}

/// Starts a format's output. Nothing appears at the destination unless the whole export succeeds.
type Open = for<'a> fn(&'a Export<'a>, &'a Destination) -> Result<Box<dyn Sink + 'a>>;

#[derive(Clone, Copy)]
pub struct Exporter {
    pub name: &'static str,
    pub open: Open,
    /// Whether it writes whole corpus rows, and so needs exactly one take of each of a row's texts.
    pub by_row: bool,
    /// Whether it is a plain table of the takes' fields.
    pub is_table: bool,
    /// Whether it reads the corpus files that the run has stored whole.
    pub needs_copies: bool,
    pub splits: &'static [&'static str],
}

impl Exporter {
    pub const fn new(name: &'static str, open: Open) -> Self {
        Self { name, open, by_row: false, is_table: false, needs_copies: false, splits: &[] }
    }

    pub const fn table(name: &'static str, open: Open) -> Self {
        Self { is_table: true, ..Self::new(name, open) }
    }
}

/// An export whose options have been checked, and their defaults filled in.
pub struct Export<'a> {
    pub run: &'a Run,
    pub options: &'a ExportOptions,
    pub format: Exporter,
    pub norm: Norm,
    pub thresholds: Thresholds,
    pub target: Option<Target>,
    /// The corpus files that the run has stored whole, by their hashes, if the format needs them.
    pub copies: HashMap<String, Spool>,
}

impl Export<'_> {
    /// The pair as it is exported: its score is always that of the transcript beside it.
    pub(super) fn present(&self, mut pair: Pair) -> Result<Pair> {
        if self.options.traditional {
            pair.asr_text = self.norm.language().in_script(&pair.asr_text, "Hant");
            pair.score = Score::in_units(&pair.text, &pair.asr_text, self.norm, self.options.unit)?;
        } else {
            pair.score = pair.score_under(self.metric())?;
        }
        Ok(Pair { norm: self.norm, ..pair })
    }

    pub(super) fn metric(&self) -> Metric {
        Metric { norm: self.norm, unit: self.options.unit }
    }

    /// Whether the take's text is written in place of its transcript.
    pub(super) fn keeps_original(&self, pair: &Pair) -> bool {
        self.options.flagged == FlaggedTakes::Original && Flagged::is(&pair.flags)
    }

    /// The spans of a pair that has been presented, and what became of each.
    pub(super) fn spans(&self, pair: &Pair) -> Result<Option<(Labels, Vec<Moved>)>> {
        let Some(labels) = pair.labels(&self.run.corpus.layout)? else { return Ok(None) };
        let heard = if self.keeps_original(pair) { &pair.text } else { &pair.asr_text };
        let moved = Follower::new(&pair.text, heard, self.norm)?.follow(&labels.spans);
        Ok(Some((labels, moved)))
    }
}

/// The take's audio. An export never leaves out a take for lack of it.
pub fn audio_of(pair: &Pair) -> Result<&Path> {
    match &pair.audio {
        Some(path)
            if path
                .file_stem()
                .is_some_and(|stem| files::sha256_of_file(path).is_ok_and(|sha256| *stem == *sha256)) =>
        {
            Ok(path)
        }
        Some(path) => Err(Error::Input(message!(
            "the audio of {:?} (row {}) is missing or damaged: {}; the job that made the run, with {JobUpdate}, puts it back",
            pair.id,
            pair.position,
            path.display()
        ))),
        None => Err(Error::Input(message!(
            "this format needs audio, and {:?} has none: its pair was simulated, made elsewhere, or made with {JobKeepAudioFalse}",
            pair.id
        ))),
    }
}
