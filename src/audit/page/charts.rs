//! The page's charts: the marks of the audit's figures, with the words that stand around them.

use mishear_base::error::Result;
use mishear_report::{Drawing, Marks, Series};
use serde::Serialize;

use crate::audit::compare::Comparison;
use crate::audit::confidence::Confidence;
use crate::audit::curves::Curve;
use crate::audit::figures::Bars;
use crate::audit::likeness::Breakdown;
use crate::audit::summary::Audit;

/// The names of runs and conditions are the user's, so they are here as text and in no drawing.
#[derive(Default, Serialize)]
pub struct Card {
    title: String,
    /// Every value, for a screen reader.
    description: String,
    drawings: Vec<Drawing>,
    keys: Vec<String>,
    axis: Option<String>,
    note: Option<String>,
}

pub fn of(audit: &Audit) -> Result<Vec<Card>> {
    let name = audit.pooled_runs().or_else(|| Some(audit.runs.first()?.name.clone())).unwrap_or_default();
    let bin = |bin: usize| match bin {
        0 => "0".into(),
        1..=10 => format!("≤{}", bin as f64 / 10.0),
        _ => ">1".into(),
    };
    let shares = [
        shares(audit, "severity", audit.severity_bars(&name, |profile| format!("{profile} (published)"))),
        shares(audit, audit.options.metric.unit.rate(), audit.histogram_bars(&name, bin)),
    ];
    let bars = audit.confidence.as_ref().map(Confidence::to_bars).filter(|bars| !bars.0.is_empty());
    let calibration = bars.map(|bars| {
        let card =
            columns(title(audit, "Share that is right, by confidence".into(), audit.pooled_variants(&[])), bars)?;
        Ok(Card { axis: Some("confidence, up to".into()), ..card })
    });
    shares.into_iter().chain(calibration).chain(audit.curves().iter().map(|each| curve(audit, each))).collect()
}

pub fn side_by_side(comparison: &Comparison) -> Result<Vec<Card>> {
    let card = |each: &Breakdown| {
        columns(format!("Share of {} by {}", each.of, each.by), each.bars(&comparison.marked_names()))
    };
    comparison.likeness.breakdowns().iter().map(card).collect()
}

fn shares(audit: &Audit, by: &str, bars: Bars) -> Result<Card> {
    columns(title(audit, format!("Share of takes by {by}"), audit.pooled_variants(&[])), bars)
}

fn columns(title: String, (labels, series): Bars) -> Result<Card> {
    let spoken = |(name, shares): &Series| {
        let shares = labels.iter().zip(shares).map(|(label, share)| format!("{label} {}", percent(*share)));
        format!("{name}: {}", Vec::from_iter(shares).join(", "))
    };
    Ok(Card {
        title,
        description: Vec::from_iter(series.iter().map(spoken)).join(". "),
        keys: series.iter().map(|(name, _)| name.clone()).collect(),
        drawings: Marks::Columns(labels, series).to_drawings(percent)?,
        ..Card::default()
    })
}

fn curve(audit: &Audit, curve: &Curve) -> Result<Card> {
    let rate_name = audit.options.metric.unit.rate();
    let spoken = curve.rates().map(|(condition, value)| format!("{condition} {}", value.map_or("-".into(), rate)));
    Ok(Card {
        title: title(audit, format!("Corpus {rate_name} against {}", curve.name), None),
        description: Vec::from_iter(spoken).join(", "),
        drawings: curve.to_marks().to_drawings(rate)?,
        keys: Vec::new(),
        axis: Some(curve.axis()),
        note: Some(format!("Bars are 95% intervals. The axis of {rate_name} starts at 0.")),
    })
}

fn title(audit: &Audit, title: String, pooled: Option<String>) -> String {
    Vec::from_iter([Some(title), pooled, audit.pooled_runs(), audit.only()].into_iter().flatten()).join(", ")
}

/// A share under 1% has a decimal place, so that it is not taken for none.
fn percent(percentage: f64) -> String {
    format!("{}%", rounded(percentage, u8::from(percentage > 0.0 && percentage < 1.0)))
}

fn rate(value: f64) -> String {
    rounded(value, 3)
}

/// An exact half goes up, as in the numbers that the page's script writes. Rust would take it to the even digit.
fn rounded(value: f64, places: u8) -> String {
    let may_be_a_half = (value * 2f64.powi(i32::from(places) + 1)).fract() == 0.0;
    format!("{:.*}", usize::from(places), if may_be_a_half { value.next_up() } else { value })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_rounded_as_javascript_rounds_them() {
        assert_eq!([0.0, 0.01, 0.25, 12.5, 100.0].map(percent), ["0%", "0.0%", "0.3%", "13%", "100%"]);
        assert_eq!([0.0, 0.0625, 0.0375, 0.5].map(rate), ["0.000", "0.063", "0.037", "0.500"]);
    }
}
