//! The registry of languages.
//!
//! Implement [`Language`] and [`register`] it. [`Job::language`](crate::Job::language) then takes its code, and
//! [`Norm`](crate::Norm) parses the name of its normaliser. A run in it needs a [voice](crate::Job::voices) of your own.

pub use mishear_text::lang::{FrontEnd, Language, Merger, all, default, find, register};
pub use mishear_text::score::cause::Cause;
pub use mishear_text::score::{Normalised, Normaliser, Unit};
