//! Reads the answer out of a model's reply.

mod choice;
mod mentions;
mod options;
mod refusal;
mod stated;

pub use choice::Choices;
pub use mentions::is_letter;
pub use options::option_texts;
pub use refusal::{ReplyKind, finished, is_refusal};
pub use stated::{json_in, stated_answer};
