//! What the error model knows of Mandarin: its characters, their sounds, and how a recogniser writes them.

mod noise;
mod risk;
mod style;
mod substitution;
#[cfg(test)]
mod tests;
pub mod text;
mod vocabulary;

pub use mishear_text::lang::zh::Mandarin;
pub use noise::Noise;
