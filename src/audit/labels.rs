//! How a report names and shows one take.

use crate::report::Diff;
use crate::run::CLEAN;
use crate::score::Norm;
use crate::score::diff::Alignment;
use crate::store::Pair;
use crate::util::error::Result;

/// A take's id, with its text column, voice and condition where it has them.
pub fn name_of(pair: &Pair) -> String {
    [
        Some(&pair.id),
        pair.text_column.as_ref(),
        pair.voice.as_ref(),
        Some(&pair.condition).filter(|name| *name != CLEAN),
    ]
    .into_iter()
    .flatten()
    .cloned()
    .collect::<Vec<_>>()
    .join("  ")
}

pub fn diff(label: String, pair: &Pair, norm: Norm) -> Result<Diff> {
    Ok(Diff { label, columns: Alignment::new(&pair.text, &pair.asr_text, norm)?.columns() })
}
