//! The languages. Everything that depends on one is reached through [`Language`].

mod accent;
mod front_end;
mod language;
mod merger;
mod registry;
pub mod zh;

pub use accent::Accent;
pub use front_end::FrontEnd;
pub use language::Language;
pub use merger::Merger;
pub use registry::{all, default, find, register};
