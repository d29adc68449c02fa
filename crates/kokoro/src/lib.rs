//! Kokoro-82M, from phonemes to samples: on the CPU, or on an NVIDIA GPU.

mod cards;
mod cpu;
mod delivery;
mod engine;
mod gpu;
mod input;
mod model;
mod onnx;
mod onnx_file;
mod runtime;
mod source;
#[cfg(test)]
mod testing;

pub use delivery::{Delivery, Timing};
pub use engine::{Engine, VERSION};
pub use input::{CLAUSE, RATE, Speaker};
pub use runtime::{Runtime, first_gpu};
pub use source::Source;
