//! The model in ONNX Runtime, on batches of utterances.
//!
//! An utterance is padded to a length that depends on its own alone, and a batch of that length always has the same
//! number of places. So the same kernels do the same sums for it, whatever else is in its batch.

mod batcher;
mod builder;
mod device;
mod library;
mod model;
mod session;
mod stages;
#[cfg(test)]
mod tests;

pub use library::{environment, gpus, library};
pub use model::Model;
