//! The takes of an export that loop, are empty or have lost a span, and what was done with them.

use mishear_base::Remedy::{ExportFlagged, ExportLostSpans};
use mishear_base::error::Result;
use mishear_corpus::LostSpans;
use mishear_report::counted;
use mishear_text::score::Flagged;
use serde_json::{Value, json};

use super::options::{ExportOptions, FlaggedTakes};
use super::sink::Export;
use crate::noisy::NoisyTake;
use crate::store::Pair;

/// What is wrong with one take.
#[derive(Clone, Copy, Default)]
pub struct Faults {
    is_flagged: bool,
    lost_spans: u32,
    /// In a noisy copy: labels that missed their text, and questions that are left with no answer.
    misplaced: u32,
    unanswered: u32,
    /// Whether the options leave it out for that.
    pub is_dropped: bool,
}

impl Faults {
    pub fn of(export: &Export, pair: &Pair) -> Result<Self> {
        let (options, is_flagged) = (export.options, Flagged::is(&pair.flags));
        let noisy = match options.replace && export.run.corpus.layout.spans.is_some() {
            true => export.noisy(pair)?,
            false => {
                let lost_spans = export.spans(pair)?.iter().filter(|(.., moved)| moved.bytes.is_none()).count();
                NoisyTake { lost_spans, ..NoisyTake::default() }
            }
        };
        let is_dropped = is_flagged && options.flagged == FlaggedTakes::Drop
            || noisy.lost_spans > 0 && options.lost_spans == LostSpans::Drop && !noisy.is_by_question
            || noisy.is_void && options.lost_spans != LostSpans::Mark;
        let unanswered = noisy.unanswered.len() + usize::from(noisy.is_void);
        let [lost_spans, misplaced, unanswered] =
            [noisy.lost_spans, noisy.misplaced, unanswered].map(|count| count as u32);
        Ok(Self { is_flagged, lost_spans, misplaced, unanswered, is_dropped })
    }
}

/// Of the takes that are written, and those that would have been but for their faults.
#[derive(Default)]
pub struct Outcomes {
    flagged: u64,
    lost_spans: u64,
    with_lost_spans: u64,
    misplaced: u64,
    unanswered: u64,
}

impl Outcomes {
    pub fn add(&mut self, faults: Faults) {
        self.flagged += u64::from(faults.is_flagged);
        self.lost_spans += u64::from(faults.lost_spans);
        self.with_lost_spans += u64::from(faults.lost_spans > 0);
        self.misplaced += u64::from(faults.misplaced);
        self.unanswered += u64::from(faults.unanswered);
    }

    pub fn log(&self, options: &ExportOptions) {
        let flagged = format!("looping or empty: {}", counted(self.flagged, "take"));
        match options.flagged {
            _ if self.flagged == 0 => {}
            FlaggedTakes::Keep => tracing::info!("{flagged}, kept; {ExportFlagged} has other choices"),
            FlaggedTakes::Drop => tracing::info!("{flagged}, dropped"),
            FlaggedTakes::Original => tracing::info!("{flagged}, left as the original text"),
        }
        let lost = format!("lost: {} in {}", counted(self.lost_spans, "span"), counted(self.with_lost_spans, "take"));
        match options.lost_spans {
            _ if self.lost_spans == 0 => {}
            LostSpans::Keep => {
                tracing::warn!("{lost}, left out of their rows; {ExportLostSpans} has other choices")
            }
            LostSpans::Drop => tracing::info!("{lost}, whose rows are dropped"),
            _ => tracing::info!("{lost}, whose rows are marked"),
        }
        if self.misplaced > 0 {
            tracing::warn!("left out: {} that the corpus's own text does not have", counted(self.misplaced, "label"));
        }
        if self.unanswered > 0 {
            let fate = if options.lost_spans == LostSpans::Mark { "marked" } else { "left out" };
            tracing::warn!("{fate}: {} with no answer left", counted(self.unanswered, "question"));
        }
    }

    pub fn to_json(&self, options: &ExportOptions) -> [(&str, Value); 2] {
        [
            ("flagged", json!({ "choice": options.flagged, "takes": self.flagged })),
            (
                "lost_spans",
                json!({
                    "choice": options.lost_spans, "spans": self.lost_spans, "takes": self.with_lost_spans,
                    "unanswered_questions": self.unanswered, "misplaced_labels": self.misplaced,
                }),
            ),
        ]
    }
}
