//! Charts. `marks` draws what one shows, and `paper` and `screen` each give it its size and its words.

mod canvas;
mod content;
mod lettering;
mod marks;
mod paper;
mod screen;

pub use content::{Chart, Marks, Series};
pub use screen::Drawing;
