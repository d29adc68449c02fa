//! The model on NVIDIA cards, through our own kernels. Each utterance has a stream to itself, so its samples depend on
//! no other.
#![allow(unsafe_code)]

mod convolution;
mod decoder;
mod generator;
mod layers;
mod model;
mod pass;
mod phonemes;
mod prosody;
mod spectra;
mod streams;
mod tensor;
#[cfg(all(test, feature = "cuda"))]
mod tests;
mod weights;

pub use streams::{Streams, gpus};
