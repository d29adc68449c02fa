//! The languages. Everything that depends on one is reached through [`Language`].

mod accent;
mod basic;
pub mod en;
mod front_end;
mod language;
mod lexicon_file;
mod lexicon_header;
mod merger;
mod passage;
mod registry;
mod traced;
pub mod zh;

pub use accent::Accent;
pub(crate) use basic::PREFIX as BASIC;
pub use front_end::FrontEnd;
pub use language::Language;
pub use merger::Merger;
pub use registry::{all, default, find, register};
