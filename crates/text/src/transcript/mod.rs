//! What a recogniser gives for one clip: a text, and perhaps its tokens and the texts that it also considered.

mod alternatives;
mod joining;
mod json;
#[cfg(test)]
mod tests;
mod tokens;
mod types;

pub use alternatives::wording;
pub use tokens::{Word, respelt, words};
pub use types::{Alternative, Details, Token, Transcript};
