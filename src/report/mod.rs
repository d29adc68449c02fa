//! Results as people read them: one [`Report`], rendered for a terminal, Markdown or LaTeX.

mod document;
mod markup;
mod numbers;
mod table;
mod text;

pub(crate) use document::Diff;
pub use document::Report;
pub use numbers::{counted, rate};
pub(crate) use numbers::{interval, percent};
pub use table::Table;
pub use text::printable;
