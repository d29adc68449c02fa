//! How numbers are written.

use mishear_text::score::stats::Statistic;

/// A rate to four places, or a dash if there is none.
pub fn rate(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| format!("{value:.4}"))
}

/// Its two ends to four places, or a dash if it has none.
pub fn interval(estimate: Statistic) -> String {
    estimate.interval.map_or("-".into(), |[low, high]| format!("[{low:.4}, {high:.4}]"))
}

/// A share to one decimal place, or a dash if the whole is 0.
pub fn percent(part: u64, whole: u64) -> String {
    if whole == 0 { "-".into() } else { format!("{:.1}%", 100.0 * part as f64 / whole as f64) }
}

/// A count with its noun: `1 take`, `2 takes`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}
