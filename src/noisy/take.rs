//! What one transcript changes in its row.

use std::ops::Range;

use mishear_base::error::Result;
use mishear_corpus::{
    Edit, Fields, Labels, Layout, Location, LostSpans, SpokenCell, Step, Transcription, characters_of,
};
use mishear_text::score::Norm;
use mishear_text::score::spans::Follower;

use super::clean_copies;
use crate::store::Pair;

#[derive(Default)]
pub struct NoisyTake {
    pub edits: Vec<Edit>,
    /// Each of its cells as it was heard, without the marks of any spans.
    pub texts: Vec<(Location, String)>,
    /// Each span that is not lost: its label, what was heard in its place, and where that is, in characters.
    pub spans: Vec<(String, String, Range<usize>)>,
    pub lost_spans: usize,
    /// Labels that missed their text, and are left out.
    pub misplaced: usize,
    /// The questions of its row that are left with no answer.
    pub unanswered: Vec<Location>,
    /// Whether the row itself is.
    pub is_void: bool,
    /// Whether its questions are dropped or marked one by one, and not as a row.
    pub is_by_question: bool,
}

impl NoisyTake {
    /// For a take that was `heard` so. With no choice for what is `lost`, each question keeps its place and some answer.
    pub fn of(pair: &Pair, heard: &str, layout: &Layout, norm: Norm, lost: Option<LostSpans>) -> Result<Self> {
        let (spoken, mut take) = (pair.spoken_text(layout)?, Self::default());
        for (cell, heard) in spoken.cells.iter().zip(spoken.heard_cells(heard, norm)?) {
            if heard != cell.text {
                take.edits.push(Edit::set(cell.at.clone(), in_its_cell(pair, cell, &heard)));
                if layout.spans.as_ref().is_some_and(|scheme| scheme.is_inline()) {
                    take.edits.extend(clean_copies::of_annotated(pair, layout, cell, &heard));
                }
            }
            cell.labels.iter().try_for_each(|labels| take.carry(labels, &heard, norm, lost))?;
            take.texts.push((cell.at.clone(), heard));
        }
        Ok(take)
    }

    fn carry(&mut self, labels: &Labels, transcript: &str, norm: Norm, lost: Option<LostSpans>) -> Result<()> {
        let is_changed = transcript != labels.text;
        let follower = is_changed.then(|| Follower::new(&labels.text, transcript, norm)).transpose()?;
        let [spans, tokens] = [&labels.spans, &labels.tokens].map(|ranges| match &follower {
            Some(follower) => Vec::from_iter(follower.follow(ranges).into_iter().map(|moved| moved.bytes)),
            None => ranges.iter().cloned().map(Some).collect(),
        });
        for (name, bytes) in labels.names.iter().zip(&spans) {
            self.lost_spans += usize::from(bytes.is_none());
            let heard = |bytes: &Range<usize>| {
                (name.clone(), transcript[bytes.clone()].into(), characters_of(transcript, bytes))
            };
            self.spans.extend(bytes.as_ref().map(heard));
        }
        self.is_by_question |= labels.is_by_question;
        // A text that is as it was keeps its labels as they were, with any faults.
        if is_changed || labels.is_by_question && lost == Some(LostSpans::Mark) {
            let carried = (labels.write)(&Transcription { transcript, spans, tokens, lost });
            self.edits.extend(carried.edits);
            self.unanswered.extend(carried.unanswered);
            self.is_void |= carried.is_void;
            self.misplaced += labels.faults.len();
        }
        Ok(())
    }
}

/// The text may be only a part of its cell.
fn in_its_cell(pair: &Pair, cell: &SpokenCell, heard: &str) -> String {
    let whole = match &cell.at.0[..] {
        [Step::Key(column)] if cell.labels.is_none() => Fields::from_json(&pair.fields).text(column),
        _ => String::new(),
    };
    if whole.contains(&cell.text) { whole.replacen(&cell.text, heard, 1) } else { heard.into() }
}
