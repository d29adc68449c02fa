//! A chart that stands alone, one column of a paper wide: with its titles, its keys and numbered axes.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{self, Area, Axes, COLOURS, Drawn, LABEL, LINE, POINT, Plot, font};
use super::content::{Chart, Marks};
use super::lettering::{distinct, lines, tick_count, ticks, width_of};
use super::marks::{self, Rows};

/// In points: three inches, which fits a column of ACL's, IEEE's and ISCA's templates.
const WIDTH: i32 = 216;
const HEIGHT: i32 = 144;
/// The room under the plot, for its numbers and a line of its title.
const BELOW: i32 = 24;
/// In Latin letters.
const LONGEST_KEY: usize = 18;

impl Chart {
    pub(crate) fn to_svg(&self) -> Drawn<String> {
        let height = if let Marks::Rows(rows) = &self.marks { 34 + 13 * rows.len() as i32 } else { HEIGHT };
        // Beside a few rows there is no room for a title that stands upright, so it is their heading.
        let heading = if let Marks::Rows(_) = self.marks { &self.axes[1] } else { "" };
        let top = [(self.notice.as_str(), HPos::Right, WIDTH - 4), (heading, HPos::Left, 4)];
        let top = top.map(|(text, side, x)| lines(text, WIDTH - 8).into_iter().map(move |line| (line, side, x)));
        // The title is in larger type than a label.
        let (top, title) = (Vec::from_iter(top.into_iter().flatten()), lines(&self.axes[0], (WIDTH - 24) * 7 / 8));
        let [above, below] = [top.len(), title.len().saturating_sub(1)].map(|lines| LINE * lines as i32);
        canvas::svg([WIDTH, above + height + below], |page| {
            page.fill(&WHITE)?;
            for (line, (text, side, x)) in (0..).zip(top) {
                page.draw_text(&text, &font(LABEL, side), (x * POINT, (7 + line * LINE) * POINT))?;
            }
            // Not centred on the plot, which long labels can make narrower than its title.
            for (line, text) in (0..).zip(title) {
                let at = ((WIDTH / 2 + 10) * POINT, (above + height - 7 + line * LINE) * POINT);
                page.draw_text(&text, &font(8, HPos::Center), at)?;
            }
            self.draw_marks(&page.margin((above + 5) * POINT, (below + 1) * POINT, 3 * POINT, 8 * POINT))
        })
    }

    fn draw_marks(&self, area: &Area) -> Drawn {
        let values = [0.0, self.marks.axis_end()];
        match &self.marks {
            Marks::Columns(labels, series) => {
                let names = Vec::from_iter(series.iter().map(|(name, _)| name.as_str()).filter(|_| series.len() > 1));
                let area = legend(area, &names)?;
                let mut plot = self.plot(&area, 28, [0.0, labels.len() as f64], values, [false, true])?;
                marks::columns(&area, &mut plot, labels, series)?;
            }
            Marks::Rows(rows) => {
                let (places, rows) = ([0.0, rows.len() as f64], Rows::single(rows));
                rows.draw(area, &mut self.plot(area, rows.room_for_labels(), values, places, [true, false])?)?;
            }
            Marks::Line(points, level) => {
                let [low, high] =
                    [f64::min, f64::max].map(|end| points.iter().map(|(x, _)| *x).reduce(end).unwrap_or(0.0));
                let across = [low - (high - low) / 20.0, high + (high - low) / 20.0];
                let area = legend(area, &Vec::from_iter(level.iter().flat_map(|(name, _)| ["", name])))?;
                let mut plot = self.plot(&area, 32, across, values, [true, true])?;
                marks::line(&mut plot, points, level.as_ref().map(|(_, y)| *y))?;
            }
        }
        Ok(())
    }

    /// Draws the axes, `left` points from the edge. One that is not `numbered` is left for the marks to label.
    fn plot<'a, 'b>(
        &self,
        area: &'a Area<'b>,
        left: i32,
        x: [f64; 2],
        y: [f64; 2],
        numbered: [bool; 2],
    ) -> Drawn<Plot<'a, 'b>> {
        let (width, height) = area.dim_in_pixel();
        let up = if numbered[1] { tick_count(y, height as i32 / POINT - BELOW, |_| LINE) } else { 0 };
        // The upright title stands clear of the numbers, and the last number across stays on the page.
        let left = if numbered[1] { left.max(ticks(y, up).1 + 16) } else { left };
        let right = if numbered[0] { (ticks(x, 7).1 / 2 - 6).max(0) } else { 0 };
        let length = width as i32 / POINT - left - right;
        let across = if numbered[0] { tick_count(x, length, |widest| widest + 5) } else { 0 };
        let upright_title = if numbered[1] { &self.axes[1] } else { "" };
        Axes { x, y, left, right, below: BELOW, ticks: [across, up], upright_title }.draw(area)
    }
}

/// Draws a line of keys, one for each colour that has a name, and returns the rest of the area.
fn legend<'a>(area: &Area<'a>, names: &[&str]) -> Drawn<Area<'a>> {
    let mut left = 16;
    for (name, colour) in
        distinct(names.iter().copied(), LONGEST_KEY).into_iter().zip(COLOURS).filter(|(name, _)| !name.is_empty())
    {
        area.draw(&Rectangle::new([(left * POINT, 0), ((left + 6) * POINT, 6 * POINT)], colour.filled()))?;
        area.draw_text(&name, &font(LABEL, HPos::Left), ((left + 9) * POINT, 3 * POINT))?;
        left += 17 + width_of(&name);
    }
    Ok(area.margin(if names.is_empty() { 0 } else { LINE * POINT }, 0, 0, 0))
}
