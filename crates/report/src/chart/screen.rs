//! A chart for a web page, which gives it its titles, keys and colours. Each mark has its value beside it.

use mishear_base::error::{Error, Result};
use mishear_text::score::stats::Statistic;
use plotters::style::text_anchor::HPos;
use plotters::style::{BLACK, RGBColor};
use serde::Serialize;

use super::canvas::{self, Area, Axes, COLOURS, Drawn, LABEL, LINE, POINT, beside, font};
use super::content::{Marks, Series};
use super::lettering::{number, width_of};
use super::marks::{self, COLUMN_FILL, Rows};

/// In points, from a small phone's to a whole window's. Each is at most a quarter more than the last, so a drawing
/// that is stretched to fill its place keeps its type near one size.
const WIDTHS: [i32; 7] = [150, 180, 220, 264, 310, 380, 460];
const HEIGHT: i32 = 120;
/// In points: the height of a bar that lies down, with its gap, and the least gap between two labels.
const ROW: i32 = 14;
const GAP: i32 = 2;

/// Marks at one width, as SVG with no colours. A style sheet gives those to the classes `fill-ink`, `fill-first`,
/// `fill-second`, `stroke-ink`, `stroke-first` and `stroke-second`.
#[derive(Serialize)]
pub struct Drawing {
    /// As a multiple of the size of its type.
    ems: f64,
    svg: String,
}

impl Marks {
    /// A drawing for each of several widths, narrowest first. `write` words a value.
    pub fn to_drawings(&self, write: fn(f64) -> String) -> Result<Vec<Drawing>> {
        let draw = |width| {
            let screen = Screen { width, values: [0.0, self.axis_end()], write };
            let svg = match self {
                Self::Columns(labels, series) => screen.columns(labels, series),
                Self::Rows(rows) => screen.rows(&Rows::single(rows)),
                Self::Line(points, level) => screen.line(points, level.as_ref()),
            };
            let svg = svg.map_err(|cause| Error::Engine(format!("cannot draw a chart: {cause}")))?;
            Ok(Drawing { ems: f64::from(width) / f64::from(LABEL), svg: with_classes(svg) })
        };
        WIDTHS.into_iter().map(draw).collect()
    }
}

struct Screen {
    width: i32,
    values: [f64; 2],
    write: fn(f64) -> String,
}

impl Screen {
    /// The bars lie down where their labels or their values would not fit side by side.
    fn columns(&self, labels: &[String], series: &[Series]) -> Drawn<String> {
        let for_label = labels.iter().map(|label| width_of(label) + GAP).max().unwrap_or(0);
        let for_value = self.room_for(series.iter().flat_map(|(_, heights)| heights).copied());
        let for_values = f64::from(for_value) * if series.len() > 1 { series.len() as f64 / COLUMN_FILL } else { 1.0 };
        if for_values.max(for_label.into()) * labels.len() as f64 > self.width.into() {
            let bars = |(_, heights): &Series| heights.iter().copied().map(Statistic::exactly).collect();
            return self.rows(&Rows::new(labels, series.iter().map(bars).collect()));
        }
        canvas::svg([self.width, HEIGHT], |page| {
            let area = page.margin(LINE * POINT, 0, 0, 0);
            let axes = Axes { x: [0.0, labels.len() as f64], y: self.values, below: LINE + GAP, ..Axes::default() };
            let mut plot = axes.draw(&area)?;
            marks::columns(&area, &mut plot, labels, series)?.into_iter().try_for_each(|top| {
                page.draw_text(&(self.write)(top.1), &font(LABEL, HPos::Center), beside(page, &plot, top, (0, -5)))
            })
        })
    }

    fn rows(&self, rows: &Rows) -> Drawn<String> {
        let (count, left) = (rows.labels.len(), rows.room_for_labels());
        let right = self.room_for(rows.series.iter().flatten().filter_map(|bar| bar.value));
        canvas::svg([self.width, ROW * (count * rows.series.len()) as i32], |page| {
            let mut plot =
                Axes { x: self.values, y: [0.0, count as f64], left, right, ..Axes::default() }.draw(page)?;
            rows.draw(page, &mut plot)?.into_iter().try_for_each(|tip| {
                page.draw_text(&(self.write)(tip.0), &font(LABEL, HPos::Left), beside(page, &plot, tip, (GAP, 0)))
            })
        })
    }

    /// The points run from the left in the order given, with room for a value before the first.
    fn line(&self, points: &[(f64, Statistic)], level: Option<&(String, f64)>) -> Drawn<String> {
        let [first, last] = [points.first(), points.last()].map(|point| point.map_or(0.0, |(x, _)| *x));
        let [before, after] = [self.room_for(points.iter().filter_map(|(_, point)| point.value)) + 4, 14];
        let per_point = if first == last { 1.0 } else { last - first } / f64::from(self.width - before - after);
        let x = [-before, self.width - before].map(|points| first + per_point * f64::from(points));
        canvas::svg([self.width, HEIGHT], |page| {
            let area = page.margin(LINE * POINT, 0, 0, 0);
            let mut plot = Axes { x, y: self.values, below: LINE + GAP, ..Axes::default() }.draw(&area)?;
            let centres = marks::line(&mut plot, points, level.map(|(_, y)| *y))?;
            let mut taken = Vec::new();
            let mut label = |text: &str, side, value, offset| {
                draw_if_clear(page, &mut taken, text, side, beside(page, &plot, value, offset))
            };
            if let Some((name, y)) = level {
                label(&format!("{name} {}", (self.write)(*y)), HPos::Right, (last, *y), (-4, -6))?;
            }
            centres.into_iter().try_for_each(|(x, y)| {
                label(&(self.write)(y), HPos::Right, (x, y), (-4, -6))?;
                label(&number(&x), HPos::Center, (x, 0.0), (0, 7))
            })
        })
    }

    /// In points, for the widest of these values.
    fn room_for(&self, values: impl Iterator<Item = f64>) -> i32 {
        values.map(|value| width_of(&(self.write)(value)) + GAP).max().unwrap_or(0)
    }
}

/// Of two labels that would overlap, the earlier stays. `taken` has the middle and the width of each that is drawn.
fn draw_if_clear(page: &Area, taken: &mut Vec<[i32; 3]>, text: &str, side: HPos, at: (i32, i32)) -> Drawn {
    let width = width_of(text) * POINT;
    let (x, y) = (if matches!(side, HPos::Right) { at.0 - width / 2 } else { at.0 }, at.1);
    let overlaps = |&[its_x, its_y, its_width]: &[i32; 3]| {
        (x - its_x).abs() < (width + its_width) / 2 + GAP * POINT && (y - its_y).abs() < (LINE - 1) * POINT
    };
    if taken.iter().any(overlaps) {
        return Ok(());
    }
    taken.push([x, y, width]);
    page.draw_text(text, &font(LABEL, side), at)
}

/// plotters can write only colours. It escapes the quotes in a label, so no label is taken for one.
fn with_classes(mut svg: String) -> String {
    for (RGBColor(red, green, blue), name) in [(BLACK, "ink"), (COLOURS[0], "first"), (COLOURS[1], "second")] {
        for part in ["fill", "stroke"] {
            let coloured = format!(r##"{part}="#{red:02X}{green:02X}{blue:02X}""##);
            svg = svg.replace(&coloured, &format!(r#"class="{part}-{name}""#));
        }
    }
    svg
}
