//! The model on the CPU. Each utterance is made on one thread.

mod device;
mod direct;
mod fft;
mod fourier;
mod layers;
mod model;
mod product;
mod steps;
mod tensor;
#[cfg(test)]
mod tests;

pub use model::Model;
