//! The model on NVIDIA cards, through our own kernels. Each utterance has a stream to itself, so its samples depend on
//! no other.
#![allow(unsafe_code)]

mod card;
mod convolution;
mod device;
mod model;
mod signals;
mod streams;
mod tensor;
#[cfg(all(test, feature = "cuda"))]
mod tests;

pub use streams::{Streams, gpus};
