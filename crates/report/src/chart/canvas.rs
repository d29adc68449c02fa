//! plotters, set up to measure in points, with the charts' type, colours and axes.

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::lettering::number;

/// plotters places everything on whole numbers, so it is given tenths of a point.
pub const POINT: i32 = 10;
/// In points: the size of a label's type, and the height of a line.
pub const LABEL: i32 = 7;
pub const LINE: i32 = 11;

/// Okabe and Ito's blue and orange, which differ in grey and under every common colour blindness.
pub const COLOURS: [RGBColor; 2] = [RGBColor(0x00, 0x72, 0xB2), RGBColor(0xE6, 0x9F, 0x00)];
const GRID: RGBColor = RGBColor(0xE0, 0xE0, 0xE0);

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Plot<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
pub type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

/// An SVG document of this width and height, in points.
pub fn svg([width, height]: [i32; 2], draw: impl FnOnce(&Area) -> Drawn) -> Drawn<String> {
    let (mut svg, size) = (String::new(), [width, height].map(|points| (points * POINT) as u32));
    {
        let page = SVGBackend::with_string(&mut svg, size.into()).into_drawing_area();
        draw(&page)?;
        page.present()?;
    }
    let in_points = format!(r#"width="{width}pt" height="{height}pt""#);
    Ok(svg.replacen(&format!(r#"width="{}" height="{}""#, size[0], size[1]), &in_points, 1))
}

#[derive(Default)]
pub struct Axes<'a> {
    pub x: [f64; 2],
    pub y: [f64; 2],
    /// In points: the room beside and below the plot. An axis with no room is not drawn.
    pub left: i32,
    pub right: i32,
    pub below: i32,
    /// At most how many numbers the horizontal and the vertical axis have.
    pub ticks: [usize; 2],
    pub upright_title: &'a str,
}

impl Axes<'_> {
    pub fn draw<'a, 'b>(&self, area: &'a Area<'b>) -> Drawn<Plot<'a, 'b>> {
        let mut plot = ChartBuilder::on(area)
            .margin_right(self.right * POINT)
            .x_label_area_size(self.below * POINT)
            .y_label_area_size(self.left * POINT)
            .build_cartesian_2d(self.x[0]..self.x[1], self.y[0]..self.y[1])?;
        plot.configure_mesh()
            .x_labels(self.ticks[0])
            .y_labels(self.ticks[1])
            .x_label_formatter(&number)
            .y_label_formatter(&number)
            .max_light_lines(0)
            .bold_line_style(pen(GRID, 5))
            .axis_style(pen(BLACK, 6))
            .set_all_tick_mark_size(2 * POINT)
            .label_style(font(LABEL, HPos::Center))
            .axis_desc_style(font(8, HPos::Center))
            .y_desc(self.upright_title)
            .draw()?;
        Ok(plot)
    }
}

/// The place in `area` that is `offset` points from a value of the plot.
pub fn beside(area: &Area, plot: &Plot, value: (f64, f64), offset: (i32, i32)) -> (i32, i32) {
    let ((x, y), (left, top)) = (plot.backend_coord(&value), area.get_base_pixel());
    (x - left + offset.0 * POINT, y - top + offset.1 * POINT)
}

pub fn font(points: i32, side: HPos) -> TextStyle<'static> {
    // plotters takes the height of a line, which it has as 1.24 times the type's size.
    let font = ("DejaVu Sans, Verdana, sans-serif", f64::from(points * POINT) * 1.24).into_font();
    TextStyle::from(font).pos(Pos::new(side, VPos::Center))
}

/// `width` is in tenths of a point.
pub fn pen(colour: RGBColor, width: u32) -> ShapeStyle {
    colour.stroke_width(width)
}
