//! What a chart shows.

use mishear_text::score::stats::Statistic;

use crate::numbers::counted;

/// More bars than this do not fit on a page.
const MOST_ROWS: usize = 40;

/// Marks with the words that let them stand alone, as in a paper.
pub struct Chart {
    /// What a reader must know who sees the chart alone, such as that it is simulated.
    pub notice: String,
    /// The titles of the horizontal and the vertical axis.
    pub axes: [String; 2],
    /// What it shows.
    pub marks: Marks,
}

/// A name, and a value for each of a chart's labels.
pub type Series = (String, Vec<f64>);

/// The values of a chart, and their shape.
pub enum Marks {
    /// Upright bars: their labels, and one or two named series of heights.
    Columns(Vec<String>, Vec<Series>),
    /// Bars that lie down, each with its label.
    Rows(Vec<(String, Statistic)>),
    /// A line through points, and a named level to read it against.
    Line(Vec<(f64, Statistic)>, Option<(String, f64)>),
}

impl Marks {
    /// Bars that lie down, unless there are none or too many. `noun` is what each stands for.
    pub fn rows(noun: &str, rows: Vec<(String, Statistic)>) -> Option<Self> {
        if rows.len() > MOST_ROWS {
            let rows = counted(rows.len(), noun);
            tracing::warn!("a figure has room for {MOST_ROWS} bars, so there is none for the {rows}");
        }
        (1..=MOST_ROWS).contains(&rows.len()).then_some(Self::Rows(rows))
    }

    /// Where the axis of values ends: it starts at 0, and goes a little past every value and interval.
    pub(super) fn axis_end(&self) -> f64 {
        let extent = |statistic: &Statistic| statistic.interval.into_iter().flatten().chain(statistic.value);
        let values: Vec<f64> = match self {
            Self::Columns(_, series) => series.iter().flat_map(|(_, heights)| heights).copied().collect(),
            Self::Rows(rows) => rows.iter().flat_map(|(_, bar)| extent(bar)).collect(),
            Self::Line(points, level) => {
                points.iter().flat_map(|(_, point)| extent(point)).chain(level.iter().map(|(_, y)| *y)).collect()
            }
        };
        Some(values.into_iter().fold(0.0, f64::max) * 1.05).filter(|end| *end > 0.0).unwrap_or(1.0)
    }
}
