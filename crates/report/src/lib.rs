//! Results as people read them: one [`Report`], rendered for a terminal, Markdown, LaTeX or HTML, and [`Figure`]s.

mod chart;
mod document;
mod figure;
mod lettering;
mod markup;
mod numbers;
mod page;
#[cfg(feature = "pdf")]
mod pdf;
mod table;
mod text;

pub use chart::{Chart, Marks};
pub use document::Report;
pub use document::{Block, Diff};
pub use figure::Figure;
pub use numbers::{counted, rate};
pub use numbers::{interval, percent};
pub use page::Page;
pub use page::START as PAGE_START;
pub use table::Table;
pub use text::printable;
