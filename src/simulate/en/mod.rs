//! What the error model knows of English: its words, their sounds, and how a recogniser writes them.

mod noise;
mod style;
mod substitution;
#[cfg(test)]
mod tests;
mod text;
mod vocabulary;

pub use mishear_text::lang::en::English;
pub use noise::Noise;
