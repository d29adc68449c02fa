//! The whole graph in ONNX Runtime.

mod convolutions;
mod library;
mod sessions;

pub use library::{environment, gpus, library};
pub use sessions::Sessions;
