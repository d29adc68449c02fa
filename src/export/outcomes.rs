//! The takes of an export that loop, are empty or have lost a span, and what was done with them.

use mishear_base::Remedy::{ExportFlagged, ExportLostSpans};
use mishear_base::error::Result;
use mishear_corpus::LostSpans;
use mishear_report::counted;
use mishear_text::score::Flagged;
use serde_json::{Value, json};

use super::options::{ExportOptions, FlaggedTakes};
use super::sink::Export;
use crate::store::Pair;

/// What is wrong with one take.
#[derive(Clone, Copy, Default)]
pub struct Faults {
    is_flagged: bool,
    lost_spans: u32,
    /// Whether the options leave it out for that.
    pub is_dropped: bool,
}

impl Faults {
    pub fn of(export: &Export, pair: &Pair) -> Result<Self> {
        let (spans, is_flagged) = (export.spans(pair)?, Flagged::is(&pair.flags));
        let lost_spans = spans.iter().flat_map(|(_, moved)| moved).filter(|moved| moved.bytes.is_none()).count() as u32;
        let drops_questions = export.options.replace && spans.is_some_and(|(labels, _)| labels.is_by_question);
        let is_dropped = is_flagged && export.options.flagged == FlaggedTakes::Drop
            || lost_spans > 0 && export.options.lost_spans == LostSpans::Drop && !drops_questions;
        Ok(Self { is_flagged, lost_spans, is_dropped })
    }
}

/// Of the takes that are written, and those that would have been but for their faults.
#[derive(Default)]
pub struct Outcomes {
    flagged: u64,
    lost_spans: u64,
    with_lost_spans: u64,
}

impl Outcomes {
    pub fn add(&mut self, faults: Faults) {
        self.flagged += u64::from(faults.is_flagged);
        self.lost_spans += u64::from(faults.lost_spans);
        self.with_lost_spans += u64::from(faults.lost_spans > 0);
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
                tracing::warn!("{lost}, whose rows are kept without them; {ExportLostSpans} has other choices")
            }
            LostSpans::Drop => tracing::info!("{lost}, whose rows are dropped"),
            _ => tracing::info!("{lost}, whose rows are marked"),
        }
    }

    pub fn to_json(&self, options: &ExportOptions) -> [(&str, Value); 2] {
        let name = |choice: &dyn std::fmt::Debug| format!("{choice:?}").to_lowercase();
        [
            ("flagged", json!({ "choice": name(&options.flagged), "takes": self.flagged })),
            (
                "lost_spans",
                json!({ "choice": name(&options.lost_spans), "spans": self.lost_spans, "takes": self.with_lost_spans }),
            ),
        ]
    }
}
