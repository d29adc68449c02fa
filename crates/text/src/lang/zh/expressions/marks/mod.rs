//! What a hyphen, a comma or a dot means among the words around it, and which characters stand for others.
//!
//! The built-in voices and `standard@3` both ask here, so they agree. That normaliser is released, so all in this
//! folder is fixed: a voice that learns more does so outside it.

mod around;
mod characters;
mod hyphen;
mod separators;
mod words;

pub use around::{Around, ends_in_digit, split_number, starts_with_digit};
pub use characters::{plain, without_accents};
pub use hyphen::{Hyphen, Pair, joins_a_range};
pub use separators::settle;
