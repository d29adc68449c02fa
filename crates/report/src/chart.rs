//! Draws a chart as SVG, one column of a paper wide.

use mishear_text::score::stats::Statistic;
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::lettering::{distinct, lines, number, tick_count, ticks, width_of};
use super::numbers::counted;

/// plotters places everything on whole numbers, so it is given tenths of a point.
const POINT: i32 = 10;
/// In points: three inches, which fits a column of ACL's, IEEE's and ISCA's templates.
const WIDTH: i32 = 216;
const HEIGHT: i32 = 144;
const LINE: i32 = 11;
/// In Latin letters.
const LONGEST_LABEL: usize = 28;
const LONGEST_KEY: usize = 18;
/// More bars than this do not fit on a page.
const MOST_ROWS: usize = 40;

/// Okabe and Ito's blue and orange, which differ in grey and under every common colour blindness.
const COLOURS: [RGBColor; 2] = [RGBColor(0x00, 0x72, 0xB2), RGBColor(0xE6, 0x9F, 0x00)];
const GRID: RGBColor = RGBColor(0xE0, 0xE0, 0xE0);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Plot<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

pub struct Chart {
    /// What a reader must know who sees the chart alone, such as that it is simulated.
    pub notice: String,
    /// The titles of the horizontal and the vertical axis.
    pub axes: [String; 2],
    pub marks: Marks,
}

pub enum Marks {
    /// Upright bars: their labels, and one or two named series of heights.
    Columns(Vec<String>, Vec<(String, Vec<f64>)>),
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
}

impl Chart {
    pub(super) fn to_svg(&self) -> Drawn<String> {
        let height = if let Marks::Rows(rows) = &self.marks { 34 + 13 * rows.len() as i32 } else { HEIGHT };
        // Beside a few rows there is no room for a title that stands upright, so it is their heading.
        let heading = if let Marks::Rows(_) = self.marks { &self.axes[1] } else { "" };
        let top = [(self.notice.as_str(), HPos::Right, WIDTH - 4), (heading, HPos::Left, 4)];
        let top = top.map(|(text, side, x)| lines(text, WIDTH - 8).into_iter().map(move |line| (line, side, x)));
        // The title is in larger type than a label.
        let (top, title) = (Vec::from_iter(top.into_iter().flatten()), lines(&self.axes[0], (WIDTH - 24) * 7 / 8));
        let [above, below] = [top.len(), title.len().saturating_sub(1)].map(|lines| LINE * lines as i32);
        let (mut svg, size) = (String::new(), [WIDTH, above + height + below].map(|points| (points * POINT) as u32));
        {
            let page = SVGBackend::with_string(&mut svg, size.into()).into_drawing_area();
            page.fill(&WHITE)?;
            for (line, (text, side, x)) in (0..).zip(top) {
                page.draw_text(&text, &font(7, side), (x * POINT, (7 + line * LINE) * POINT))?;
            }
            // Not centred on the plot, which long labels can make narrower than its title.
            for (line, text) in (0..).zip(title) {
                let at = ((WIDTH / 2 + 10) * POINT, (above + height - 7 + line * LINE) * POINT);
                page.draw_text(&text, &font(8, HPos::Center), at)?;
            }
            let area = page.margin((above + 5) * POINT, (below + 1) * POINT, 3 * POINT, 8 * POINT);
            match &self.marks {
                Marks::Columns(labels, series) => self.columns(&area, labels, series),
                Marks::Rows(rows) => self.rows(&area, rows),
                Marks::Line(points, level) => self.line(&area, points, level.as_ref()),
            }?;
            page.present()?;
        }
        let in_points = format!(r#"width="{WIDTH}pt" height="{}pt""#, above + height + below);
        Ok(svg.replacen(&format!(r#"width="{}" height="{}""#, size[0], size[1]), &in_points, 1))
    }

    fn columns(&self, area: &Area, labels: &[String], series: &[(String, Vec<f64>)]) -> Drawn {
        let names = Vec::from_iter(series.iter().map(|(name, _)| name.as_str()).filter(|_| series.len() > 1));
        let area = legend(area, &names)?;
        let top = end_of(series.iter().flat_map(|(_, heights)| heights.iter().copied()));
        let mut plot = self.plot(&area, 28, [0.0, labels.len() as f64], [0.0, top], [false, true])?;
        let width = 0.8 / series.len() as f64;
        for (index, ((_, heights), colour)) in series.iter().zip(COLOURS).enumerate() {
            plot.draw_series(heights.iter().enumerate().map(|(place, &height)| {
                let left = place as f64 + 0.1 + width * index as f64;
                Rectangle::new([(left, 0.0), (left + width, height)], colour.filled())
            }))?;
        }
        for (place, label) in labels.iter().enumerate() {
            let at = beside(&area, &plot, (place as f64 + 0.5, 0.0), (0, 7));
            area.draw_text(label, &font(7, HPos::Center), at)?;
        }
        Ok(())
    }

    fn rows(&self, area: &Area, rows: &[(String, Statistic)]) -> Drawn {
        let labels = distinct(rows.iter().map(|(label, _)| label.as_str()), LONGEST_LABEL);
        let left = 3 + labels.iter().map(|label| width_of(label)).max().unwrap_or(0);
        let right = end_of(rows.iter().map(|(_, figure)| highest(figure)));
        let mut plot = self.plot(area, left, [0.0, right], [0.0, rows.len() as f64], [true, false])?;
        for (place, (label, (_, figure))) in labels.iter().zip(rows).rev().enumerate() {
            let middle = place as f64 + 0.5;
            let corners = [(0.0, middle - 0.35), (figure.value.unwrap_or(0.0), middle + 0.35)];
            plot.draw_series([Rectangle::new(corners, COLOURS[0].filled())])?;
            plot.draw_series(
                figure.interval.map(|ends| PathElement::new(ends.map(|end| (end, middle)), pen(BLACK, 8))),
            )?;
            area.draw_text(label, &font(7, HPos::Right), beside(area, &plot, (0.0, middle), (-3, 0)))?;
        }
        Ok(())
    }

    fn line(&self, area: &Area, points: &[(f64, Statistic)], level: Option<&(String, f64)>) -> Drawn {
        let [low, high] = [f64::min, f64::max].map(|end| points.iter().map(|(x, _)| *x).reduce(end).unwrap_or(0.0));
        let [left, right] = [low - (high - low) / 20.0, high + (high - low) / 20.0];
        let top = end_of(points.iter().map(|(_, figure)| highest(figure)).chain(level.map(|(_, level)| *level)));
        let area = legend(area, &Vec::from_iter(level.into_iter().flat_map(|(name, _)| ["", name])))?;
        let mut plot = self.plot(&area, 32, [left, right], [0.0, top], [true, true])?;
        plot.draw_series(level.map(|&(_, y)| PathElement::new([(left, y), (right, y)], pen(COLOURS[1], 12))))?;
        let centres = Vec::from_iter(points.iter().filter_map(|(x, figure)| Some((*x, figure.value?))));
        let intervals = points.iter().filter_map(|(x, figure)| Some(figure.interval?.map(|end| (*x, end))));
        plot.draw_series(intervals.map(|ends| PathElement::new(ends, pen(BLACK, 8))))?;
        plot.draw_series([PathElement::new(centres.clone(), pen(COLOURS[0], 12))])?;
        plot.draw_series(centres.into_iter().map(|centre| Circle::new(centre, 2 * POINT, COLOURS[0].filled())))?;
        Ok(())
    }

    /// Draws the axes, `left` points from the edge. One that is not `numbered` is left for the caller to label.
    fn plot<'a, 'b>(
        &self,
        area: &'a Area<'b>,
        left: i32,
        x: [f64; 2],
        y: [f64; 2],
        numbered: [bool; 2],
    ) -> Drawn<Plot<'a, 'b>> {
        let (width, height) = area.dim_in_pixel();
        let up = if numbered[1] { tick_count(y, height as i32 / POINT - 24, |_| LINE) } else { 0 };
        // The upright title stands clear of the numbers, and the last number across stays on the page.
        let left = if numbered[1] { left.max(ticks(y, up).1 + 16) } else { left };
        let right = if numbered[0] { (ticks(x, 7).1 / 2 - 6).max(0) } else { 0 };
        let length = width as i32 / POINT - left - right;
        let across = if numbered[0] { tick_count(x, length, |widest| widest + 5) } else { 0 };
        let mut plot = ChartBuilder::on(area)
            .margin_right(right * POINT)
            .x_label_area_size(24 * POINT)
            .y_label_area_size(left * POINT)
            .build_cartesian_2d(x[0]..x[1], y[0]..y[1])?;
        plot.configure_mesh()
            .x_labels(across)
            .y_labels(up)
            .x_label_formatter(&number)
            .y_label_formatter(&number)
            .max_light_lines(0)
            .bold_line_style(pen(GRID, 5))
            .axis_style(pen(BLACK, 6))
            .set_all_tick_mark_size(2 * POINT)
            .label_style(font(7, HPos::Center))
            .axis_desc_style(font(8, HPos::Center))
            .y_desc(if numbered[1] { &self.axes[1] } else { "" })
            .draw()?;
        Ok(plot)
    }
}

/// Draws a line of keys, one for each colour that has a name, and returns the rest of the area.
fn legend<'a>(area: &Area<'a>, names: &[&str]) -> Drawn<Area<'a>> {
    let mut left = 16;
    for (name, colour) in
        distinct(names.iter().copied(), LONGEST_KEY).into_iter().zip(COLOURS).filter(|(name, _)| !name.is_empty())
    {
        area.draw(&Rectangle::new([(left * POINT, 0), ((left + 6) * POINT, 6 * POINT)], colour.filled()))?;
        area.draw_text(&name, &font(7, HPos::Left), ((left + 9) * POINT, 3 * POINT))?;
        left += 17 + width_of(&name);
    }
    Ok(area.margin(if names.is_empty() { 0 } else { LINE * POINT }, 0, 0, 0))
}

/// The place in `area` that is `offset` points from a value of the plot.
fn beside(area: &Area, plot: &Plot, value: (f64, f64), offset: (i32, i32)) -> (i32, i32) {
    let ((x, y), (left, top)) = (plot.backend_coord(&value), area.get_base_pixel());
    (x - left + offset.0 * POINT, y - top + offset.1 * POINT)
}

fn font(points: i32, side: HPos) -> TextStyle<'static> {
    // plotters takes the height of a line, which it has as 1.24 times the type's size.
    let font = ("DejaVu Sans, Verdana, sans-serif", f64::from(points * POINT) * 1.24).into_font();
    TextStyle::from(font).pos(Pos::new(side, VPos::Center))
}

/// `width` is in tenths of a point.
fn pen(colour: RGBColor, width: u32) -> ShapeStyle {
    colour.stroke_width(width)
}

/// Where an axis from 0 ends, a little past these values.
fn end_of(values: impl Iterator<Item = f64>) -> f64 {
    Some(values.fold(0.0, f64::max) * 1.05).filter(|end| *end > 0.0).unwrap_or(1.0)
}

fn highest(figure: &Statistic) -> f64 {
    figure.interval.into_iter().flatten().chain(figure.value).fold(0.0, f64::max)
}
