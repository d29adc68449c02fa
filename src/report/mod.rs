//! Results as people read them: one [`Report`], rendered for a terminal, Markdown, LaTeX or HTML, and [`Figure`]s.

mod chart;
mod document;
mod figure;
mod markup;
mod numbers;
mod table;
mod text;

pub(crate) use chart::{Chart, Marks};
pub(crate) use document::Diff;
pub use document::Report;
pub use figure::Figure;
pub use numbers::{counted, rate};
pub(crate) use numbers::{interval, percent};
pub use table::Table;
pub use text::printable;
