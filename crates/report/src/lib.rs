//! Results as people read them: one [`Report`], rendered for a terminal, Markdown, LaTeX or HTML, and [`Figure`]s.
#![warn(missing_docs)]

mod chart;
mod document;
mod figure;
mod markup;
mod numbers;
mod page;
#[cfg(feature = "pdf")]
mod pdf;
mod table;
mod text;

pub use chart::{Chart, Drawing, Marks, Series};
pub use document::{Diff, Report};
pub use figure::Figure;
pub use numbers::{counted, interval, percent, rate};
pub use page::{PAGE_START, Page};
pub use table::Table;
pub use text::printable;
