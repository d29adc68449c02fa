//! What one utterance speaks of its row, and how its transcript goes back there.
//!
//! Most utterances are one cell. Protected marks cut a cell into pieces, and a row's texts may be spoken together. The
//! pieces are then joined by pauses.

use std::ops::Range;

use mishear_base::error::Result;
use mishear_text::score::{Norm, cut, is_pause};
use mishear_text::unicode::is_han;
use serde_json::Value;

use crate::row::location::Location;
use crate::schema::layout::Layout;
use crate::spans::Labels;

pub struct SpokenText {
    /// Empty if there is nothing to speak.
    pub text: String,
    pub cells: Vec<SpokenCell>,
    /// Whether it is made of pieces, and is not simply its one cell.
    is_pieced: bool,
}

pub struct SpokenCell {
    pub at: Location,
    /// With its protected marks, but not those of its spans.
    pub text: String,
    pub labels: Option<Labels>,
    /// The bytes of each piece in the cell's text, and where it starts in what is spoken.
    pieces: Vec<(Range<usize>, usize)>,
}

impl Layout {
    /// `row` is JSON. `text` is the utterance's own, which serves wherever it is just its cell.
    pub fn spoken_text(&self, row: &str, part: Option<&str>, text: &str) -> Result<SpokenText, String> {
        let row = if self.is_plain() { Ok(Value::Null) } else { serde_json::from_str(row) };
        self.spoken_text_in(&row.map_err(|cause| cause.to_string())?, part, text)
    }

    pub fn spoken_text_in(&self, row: &Value, part: Option<&str>, text: &str) -> Result<SpokenText, String> {
        let read = |at: Location| {
            let labels = self.spans.as_ref().map_or(Ok(None), |scheme| scheme.read(row, &at, &self.text[0]))?;
            let own = match at.get(row) {
                _ if let Some(labels) = &labels => labels.text.clone(),
                Some(Value::String(own)) if self.together || !self.protect.is_empty() => own.clone(),
                Some(other) if self.together => other.to_string(),
                _ => text.into(),
            };
            Ok(SpokenCell { at, pieces: vec![(0..own.len(), 0)], text: own, labels })
        };
        let mut cells = self.locations(part).into_iter().map(read).collect::<Result<Vec<_>, String>>()?;
        if let [cell] = &cells[..]
            && self.marks(&cell.text).is_empty()
        {
            return Ok(SpokenText { text: cell.text.clone(), cells, is_pieced: false });
        }
        let mut text = String::new();
        for cell in cells.iter_mut() {
            let placed = |bytes: Range<usize>| (bytes.clone(), append(&mut text, &cell.text[bytes]));
            cell.pieces = self.pieces(&cell.text).map(placed).collect();
        }
        Ok(SpokenText { text, cells, is_pieced: true })
    }

    fn marks(&self, text: &str) -> Vec<Range<usize>> {
        let mut marks = Vec::from_iter(self.protect.find(text).filter(|mark| !mark.is_empty()));
        marks.sort_by_key(|mark| mark.start);
        marks
    }

    /// The stretches between its marks that have something to say, without the spaces and pauses that lead into them.
    fn pieces<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let (mut end, last) = (0, text.len()..text.len());
        let between = self.marks(text).into_iter().chain([last]).map(move |mark| {
            let stretch = end..mark.start.max(end);
            end = end.max(mark.end);
            stretch
        });
        let trimmed = between.map(|bytes| {
            // A point may begin a number.
            let rest = text[bytes.clone()].trim_start_matches(|c| is_pause(c) && c != '.');
            bytes.end - rest.len()..bytes.end - rest.len() + rest.trim_end().len()
        });
        trimmed.filter(|bytes| !self.leaves_among_others(&text[bytes.clone()]))
    }
}

/// Returns where the piece starts.
fn append(text: &mut String, piece: &str) -> usize {
    if !text.is_empty() && !text.ends_with(is_pause) {
        text.push(if text.contains(is_han) || piece.contains(is_han) { '，' } else { ',' });
    }
    if text.ends_with(|c: char| c.is_ascii()) {
        text.push(' ');
    }
    *text += piece;
    text.len() - piece.len()
}

impl SpokenText {
    /// Each cell's text as it was heard, with what was not spoken in its place.
    pub fn heard_cells(&self, transcript: &str, norm: Norm) -> Result<Vec<String>> {
        if !self.is_pieced {
            return Ok(vec![transcript.into()]);
        }
        let starts = Vec::from_iter(self.cells.iter().flat_map(|cell| &cell.pieces).skip(1).map(|(_, start)| *start));
        let mut parts = cut(&self.text, &starts, transcript, norm)?.into_iter();
        let rebuild = |cell: &SpokenCell| {
            let (mut heard, mut end) = (String::new(), 0);
            for ((bytes, _), part) in cell.pieces.iter().zip(&mut parts) {
                // The pause that joined it to the next is no part of it.
                let has_own_pause = cell.text[bytes.clone()].ends_with(is_pause);
                heard += &cell.text[end..bytes.start];
                heard += if has_own_pause { part } else { part.trim_end_matches(is_pause) }.trim();
                end = bytes.end;
            }
            heard + &cell.text[end..]
        };
        Ok(self.cells.iter().map(rebuild).collect())
    }

    /// The label of each span that is spoken, and its bytes in [`text`](Self::text).
    pub fn spans(&self) -> Vec<(&str, Range<usize>)> {
        let mut all = Vec::new();
        for (cell, labels) in self.cells.iter().filter_map(|cell| Some((cell, cell.labels.as_ref()?))) {
            for (name, span) in labels.names.iter().zip(&labels.spans) {
                let touched = cell.pieces.iter().filter(|(bytes, _)| bytes.start < span.end && span.start < bytes.end);
                let spoken = touched.map(|(bytes, start)| {
                    start + span.start.saturating_sub(bytes.start)..start + span.end.min(bytes.end) - bytes.start
                });
                all.extend(spoken.reduce(|first, last| first.start..last.end).map(|bytes| (name.as_str(), bytes)));
            }
        }
        all
    }
}
