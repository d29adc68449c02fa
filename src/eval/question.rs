//! One question: a row or an item of one, with one take of each of its texts.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use mishear_base::error::Result;
use mishear_corpus::{Edit, Layout, Location};
use mishear_text::score::cause::{self, Cause};
use mishear_text::score::diff::Alignment;
use mishear_text::score::{Score, Severity};

use super::cells::{Cells, Levels};
use super::side::Side;
use crate::noisy::{NoisyTake, Spelling};
use crate::store::{Column, Pair};

pub struct Question {
    pub id: String,
    /// Where it is in its file, if that is nested, and otherwise in its row.
    pub(super) place: Location,
    pub(super) levels: Levels,
    /// Never empty. They are scored under the evaluation's normaliser.
    pub takes: Vec<Arc<ShownTake>>,
    /// Of all its takes together.
    pub score: Score,
    pub severity: Severity,
}

/// A take whose transcript is in the script that a model is given.
pub struct ShownTake {
    pair: Pair,
    spelling: Spelling,
    /// Where its row is in a nested file, and whether that is one string.
    row: (Location, bool),
    /// By [`Side`]. The questions about one passage share the work.
    noisy: [OnceLock<NoisyTake>; 3],
    causes: OnceLock<Vec<Cause>>,
}

impl Deref for ShownTake {
    type Target = Pair;

    fn deref(&self) -> &Pair {
        &self.pair
    }
}

impl ShownTake {
    pub(super) fn new(pair: Pair, spelling: Spelling, row: (Location, bool)) -> Self {
        let transcript = spelling.transcript(&pair);
        Self {
            pair: spelling.shown_as(pair, transcript),
            spelling,
            row,
            noisy: Default::default(),
            causes: OnceLock::new(),
        }
    }

    pub(super) fn noisy(&self, layout: &Layout, side: Side) -> Result<&NoisyTake> {
        if let Some(known) = self.noisy[side as usize].get() {
            return Ok(known);
        }
        let heard = match side {
            Side::Clean => self.text.clone(),
            Side::Asr => self.asr_text.clone(),
            Side::Control => self.spelling.control(&self.text, &self.asr_text)?,
        };
        let noisy = NoisyTake::of(self, &heard, layout, self.norm, None)?;
        Ok(self.noisy[side as usize].get_or_init(|| noisy))
    }

    /// That of each of its errors.
    pub(super) fn causes(&self) -> Result<&[Cause]> {
        if let Some(known) = self.causes.get() {
            return Ok(known);
        }
        let errors = cause::of_errors(&Alignment::new(&self.text, &self.asr_text, self.norm)?)?;
        Ok(self.causes.get_or_init(|| errors.into_iter().map(|(_, cause)| cause).collect()))
    }

    fn placed(&self, edit: Edit) -> Edit {
        match &self.row {
            (at, true) => Edit(at.clone(), edit.1),
            (at, false) => edit.within(at),
        }
    }
}

impl Question {
    /// Its cells as a noisy copy of that side has them, with their spans carried.
    pub(super) fn cells<'a>(&'a self, layout: &'a Layout, side: Side) -> Result<Cells<'a>> {
        let mut edits = Vec::new();
        for take in self.takes.iter().filter(|_| side != Side::Clean) {
            edits.extend(take.noisy(layout, side)?.edits.iter().map(|edit| take.placed(edit.clone())));
        }
        Ok(Cells { levels: &self.levels, edits, layout })
    }

    /// The same for a model. Marks within a text would give its labels away.
    pub(super) fn shown_cells<'a>(&'a self, layout: &'a Layout, side: Side) -> Result<Cells<'a>> {
        let mut cells = self.cells(layout, side)?;
        for take in self.takes.iter().filter(|_| layout.spans.as_ref().is_some_and(|scheme| scheme.is_inline())) {
            let texts = take.noisy(layout, side)?.texts.iter();
            cells.edits.extend(texts.map(|(at, text)| take.placed(Edit::set(at.clone(), text.as_str()))));
        }
        Ok(cells)
    }

    /// Each of its spoken cells on that side, as plain text.
    pub(super) fn texts(&self, layout: &Layout, side: Side) -> Result<Vec<&str>> {
        let noisy = self.takes.iter().map(|take| take.noisy(layout, side)).collect::<Result<Vec<_>>>()?;
        Ok(noisy.into_iter().flat_map(|noisy| &noisy.texts).map(|(_, text)| text.as_str()).collect())
    }

    /// Its take, unless it has several.
    pub(super) fn only_take(&self) -> Option<&ShownTake> {
        self.takes.first().filter(|_| self.takes.len() == 1).map(|take| &**take)
    }

    /// Whether a noisy copy leaves it out, because nothing was heard of its answer.
    pub(super) fn is_void(&self, layout: &Layout) -> bool {
        let is_void = |take: &Arc<ShownTake>| {
            let is_this = |at: &Location| take.row.0.join(&at.0) == self.place;
            take.noisy(layout, Side::Asr).is_ok_and(|noisy| noisy.is_void || noisy.unanswered.iter().any(is_this))
        };
        layout.spans.is_some() && self.takes.iter().any(is_void)
    }

    /// Its takes' values in a column, joined by `|` where they differ.
    pub(super) fn value(&self, column: &Column) -> String {
        let mut values = Vec::from_iter(self.takes.iter().map(|take| column.value(take, self.severity)));
        values.retain(|value| !value.is_empty());
        values.sort();
        values.dedup();
        values.join("|")
    }

    /// Questions with the same key are not independent. It is what was spoken for them, or for what they are about.
    pub(super) fn spoken(&self) -> String {
        let is_outside = |take: &&Arc<ShownTake>| take.row.0.0.len() < self.place.0.len();
        let is_all_own = !self.takes.iter().any(|take| is_outside(&take));
        let shared = self.takes.iter().filter(|take| is_all_own || is_outside(take));
        Vec::from_iter(shared.map(|take| take.text.as_str())).join("\n")
    }
}
