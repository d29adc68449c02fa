//! What a format is given, and what it must do.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use mishear_base::Remedy::{JobKeepAudioFalse, JobUpdate};
use mishear_base::error::{Error, Result};
use mishear_base::files;
use mishear_base::message;
use mishear_corpus::Spool;
use mishear_text::score::spans::{Follower, Moved};
use mishear_text::score::{Flagged, Metric, Norm, Score, Thresholds};
use rayon::prelude::*;

use super::destination::Destination;
use super::matching::Target;
use super::options::{ExportOptions, FlaggedTakes};
use crate::noisy::{NoisyTake, Spelling};
use crate::store::{Pair, Run, TakeState};

/// Takes the chosen takes one by one, in corpus order.
pub trait Sink: Send {
    fn write(&mut self, pair: &Pair) -> Result<()>;
    /// Several at once, for a format that can share their work among the cores.
    fn write_all(&mut self, pairs: &[Pair]) -> Result<()> {
        pairs.iter().try_for_each(|pair| self.write(pair))
    }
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
    pub spelling: Spelling,
    pub target: Option<Target>,
    /// The corpus files that the run has stored whole, by their hashes, if the format needs them.
    pub copies: HashMap<String, Spool>,
}

impl Export<'_> {
    /// The pair as it is exported: its score is always that of the transcript beside it.
    fn present(&self, mut pair: Pair) -> Result<Pair> {
        let mut shown = self.spelling.transcript(&pair);
        if self.options.control {
            shown = self.spelling.control(&pair.text, &shown)?;
        }
        // The standard normalisers fold the scripts, so a change of script alone leaves their score as it is.
        let folded = |text| self.norm.language().fold(text);
        pair.score = match shown == pair.asr_text || self.norm.is_standard() && folded(&shown) == folded(&pair.asr_text)
        {
            true => pair.score_under(self.metric())?,
            false => Score::in_units(&pair.text, &shown, self.norm, self.options.unit)?,
        };
        Ok(Pair { norm: self.norm, ..self.spelling.shown_as(pair, shown) })
    }

    /// Presents the finished takes among these, on every core, and gives each with what `more` finds of it.
    pub(super) fn present_all<T: Send>(
        &self,
        states: Vec<TakeState>,
        more: impl Fn(&Pair) -> Result<T> + Sync,
    ) -> Result<Vec<(TakeState, Option<T>)>> {
        let present = |state| match state {
            TakeState::Done(pair) => self
                .present(pair)
                .and_then(|pair| Ok((more(&pair)?, pair)))
                .map(|(found, pair)| (TakeState::Done(pair), Some(found))),
            unmade => Ok((unmade, None)),
        };
        // Into a list first, so that an error is of the first take that has one.
        states.into_par_iter().map(present).collect::<Vec<_>>().into_iter().collect()
    }

    pub(super) fn metric(&self) -> Metric {
        Metric { norm: self.norm, unit: self.options.unit }
    }

    /// What a pair that has been presented changes in a noisy copy.
    pub(super) fn noisy(&self, pair: &Pair) -> Result<NoisyTake> {
        let heard = if self.keeps_original(pair) { &pair.text } else { &pair.asr_text };
        NoisyTake::of(pair, heard, &self.run.corpus.layout, self.norm, Some(self.options.lost_spans))
    }

    /// Whether the take's text is written in place of its transcript.
    pub(super) fn keeps_original(&self, pair: &Pair) -> bool {
        self.options.flagged == FlaggedTakes::Original && Flagged::is(&pair.flags)
    }

    /// The spans of a pair that has been presented: each one's label, its bytes in the text, and what became of it.
    pub(super) fn spans(&self, pair: &Pair) -> Result<Vec<(String, Range<usize>, Moved)>> {
        if self.run.corpus.layout.spans.is_none() {
            return Ok(Vec::new());
        }
        let spoken = pair.spoken_text(&self.run.corpus.layout)?;
        let (names, bytes): (Vec<_>, Vec<_>) = spoken.spans().into_iter().unzip();
        let moved = Follower::new(&pair.text, &pair.asr_text, self.norm)?.follow(&bytes);
        Ok(names.into_iter().zip(bytes).zip(moved).map(|((name, bytes), moved)| (name.into(), bytes, moved)).collect())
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
