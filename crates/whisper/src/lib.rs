//! Whisper through whisper.cpp, fed so that it hears what OpenAI's implementation hears.

mod abi;
mod checkpoint;
mod convert;
mod engine;
mod ffi;
mod ggml;
#[cfg(test)]
mod gpu_tests;
mod gpus;
mod kernels;
mod log;
mod mel;
mod no_speech;
mod pieces;
mod replay;
mod states;
mod trim;

pub use checkpoint::DEFAULT_MODEL;
pub use engine::{Decoding, Engine, VERSION, has_fast_kernels};
pub use ffi::version as whisper_cpp_version;
pub use gpus::{Device, Gpu, why_none as why_no_gpu};
