//! Makes an export again from its provenance, and says what came out otherwise.

mod differences;
mod provenance;
mod remaking;

pub use differences::Reproduced;
pub use remaking::Reproduction;
