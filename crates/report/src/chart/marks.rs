//! The bars and lines of every chart. Each function returns where on the plot its values are, for labels.

use mishear_text::score::stats::Statistic;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{Area, COLOURS, Drawn, LABEL, POINT, Plot, beside, font, pen};
use super::content::Series;
use super::lettering::{distinct, width_of};

/// How much of a label's room its upright bars fill.
pub const COLUMN_FILL: f64 = 0.8;
/// In Latin letters.
const LONGEST_LABEL: usize = 28;

pub fn columns(area: &Area, plot: &mut Plot, labels: &[String], series: &[Series]) -> Drawn<Vec<(f64, f64)>> {
    let (width, mut tops) = (COLUMN_FILL / series.len() as f64, Vec::new());
    for (index, ((_, heights), colour)) in series.iter().zip(COLOURS).enumerate() {
        for (place, &height) in heights.iter().enumerate() {
            let left = place as f64 + 0.1 + width * index as f64;
            plot.draw_series([Rectangle::new([(left, 0.0), (left + width, height)], colour.filled())])?;
            tops.push((left + width / 2.0, height));
        }
    }
    for (place, label) in labels.iter().enumerate() {
        let at = beside(area, plot, (place as f64 + 0.5, 0.0), (0, 7));
        area.draw_text(label, &font(LABEL, HPos::Center), at)?;
    }
    Ok(tops)
}

/// Bars that lie down: for each label, one of each series.
pub struct Rows {
    pub labels: Vec<String>,
    pub series: Vec<Vec<Statistic>>,
}

impl Rows {
    pub fn new<'a>(labels: impl IntoIterator<Item = &'a String>, series: Vec<Vec<Statistic>>) -> Self {
        Self { labels: distinct(labels.into_iter().map(String::as_str), LONGEST_LABEL), series }
    }

    pub fn single(rows: &[(String, Statistic)]) -> Self {
        Self::new(rows.iter().map(|(label, _)| label), vec![rows.iter().map(|(_, bar)| *bar).collect()])
    }

    /// In points.
    pub fn room_for_labels(&self) -> i32 {
        3 + self.labels.iter().map(|label| width_of(label)).max().unwrap_or(0)
    }

    pub fn draw(&self, area: &Area, plot: &mut Plot) -> Drawn<Vec<(f64, f64)>> {
        let mut tips = Vec::new();
        for (place, (row, label)) in self.labels.iter().enumerate().rev().enumerate() {
            let middle = place as f64 + 0.5;
            let across = |bars: f64| middle + 0.35 * (1.0 - 2.0 * bars / self.series.len() as f64);
            for (index, (bar, colour)) in self.series.iter().filter_map(|bars| bars.get(row)).zip(COLOURS).enumerate() {
                let [top, centre, bottom] = [0.0, 0.5, 1.0].map(|part| across(index as f64 + part));
                plot.draw_series([Rectangle::new([(0.0, bottom), (bar.value.unwrap_or(0.0), top)], colour.filled())])?;
                plot.draw_series(bar.interval.map(|ends| interval(ends.map(|end| (end, centre)))))?;
                tips.extend(bar.value.map(|value| (value, centre)));
            }
            area.draw_text(label, &font(LABEL, HPos::Right), beside(area, plot, (0.0, middle), (-3, 0)))?;
        }
        Ok(tips)
    }
}

pub fn line(plot: &mut Plot, points: &[(f64, Statistic)], level: Option<f64>) -> Drawn<Vec<(f64, f64)>> {
    let across = plot.x_range();
    plot.draw_series(level.map(|y| PathElement::new([(across.start, y), (across.end, y)], pen(COLOURS[1], 12))))?;
    let centres = Vec::from_iter(points.iter().filter_map(|(x, point)| Some((*x, point.value?))));
    let intervals = points.iter().filter_map(|(x, point)| Some(point.interval?.map(|end| (*x, end))));
    plot.draw_series(intervals.map(interval))?;
    plot.draw_series([PathElement::new(centres.clone(), pen(COLOURS[0], 12))])?;
    plot.draw_series(centres.iter().map(|&centre| Circle::new(centre, 2 * POINT, COLOURS[0].filled())))?;
    Ok(centres)
}

fn interval(ends: [(f64, f64); 2]) -> PathElement<(f64, f64)> {
    PathElement::new(ends, pen(BLACK, 8))
}
