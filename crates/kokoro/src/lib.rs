//! Kokoro-82M, from phonemes to samples: on the CPU, or on an NVIDIA GPU.

mod cards;
mod delivery;
mod engine;
mod gpu;
mod graph;
mod harmonics;
mod input;
mod onnx;
mod onnx_file;
mod runtime;
mod source;
mod vocoder;

pub use delivery::{Delivery, Timing};
pub use engine::{Engine, RATE, VERSION};
pub use input::Speaker;
pub use runtime::{Runtime, first_gpu};
pub use source::Source;
