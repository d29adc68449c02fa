//! A ggml backend that does Whisper's heavy arithmetic on the CPU, in place of ggml's slower loops.
//!
//! whisper.cpp still builds and runs every graph. ggml offers each operation to this backend, and computes
//! those that it declines.

mod attention;
mod cast;
mod device;
mod dots;
mod graph;
mod matrices;
mod pages;
mod product;
mod softmax;
#[cfg(test)]
pub mod stand_in;
mod tensor;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod threads;

pub use device::{is_usable, register};
pub use threads::ggml_threads;
