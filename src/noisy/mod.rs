//! A row with its transcripts in place of its texts, as a noisy copy holds it and as an evaluation shows it to a model.

mod clean_copies;
mod recognition;
mod script;
mod take;

pub use clean_copies::{of_spoken, spoken_column};
pub use recognition::with_spans;
pub use script::{Script, Spelling};
pub use take::NoisyTake;
