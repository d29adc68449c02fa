//! How a report names and shows one take.

use mishear_audio::conditions::CLEAN;
use mishear_base::error::Result;
use mishear_report::Diff;
use mishear_text::score::diff::{Alignment, Column};
use mishear_text::score::{ErrorUnit, Metric};
use mishear_text::unicode::is_han;

use crate::store::Pair;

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

pub fn diff(label: String, pair: &Pair, metric: Metric) -> Result<Diff> {
    let (texts, mut ends, mut columns) = ([&pair.text, &pair.asr_text], [0; 2], Vec::new());
    for column in Alignment::to_show(&pair.text, &pair.asr_text, metric)?.columns() {
        // Spaces among Han characters and digits say nothing, unless words are counted.
        let has_space = |side: usize| {
            let (text, start) = (texts[side], column.sources[side].bytes.start);
            let is_latin = |c: char| c.is_alphabetic() && !is_han(c);
            let parts_words = || text[..ends[side]].ends_with(is_latin) || text[start..].starts_with(is_latin);
            text.get(ends[side]..start).is_some_and(|gap| ends[side] > 0 && gap.contains(char::is_whitespace))
                && (metric.unit == ErrorUnit::Word || parts_words())
        };
        if has_space(0) || has_space(1) || metric.has_own_words() && !columns.is_empty() {
            columns.push(Column::space());
        }
        ends = [0, 1].map(|side| ends[side].max(column.sources[side].bytes.end));
        columns.push(column);
    }
    Ok(Diff { label, columns })
}

/// A run's name or a table's title, which says so if its figures are simulated.
pub fn marked(name: &str, is_simulated: bool) -> String {
    if is_simulated { format!("{name}, simulated") } else { name.into() }
}

/// `takes` says how many, and of which run.
pub fn misspoken_notice(takes: &str) -> String {
    format!("MISSPOKEN: {takes} left out of every figure, because the voice did not say all of the text.")
}
