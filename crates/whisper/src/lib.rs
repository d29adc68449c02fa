//! Whisper through whisper.cpp, fed so that it hears what OpenAI's implementation hears.

mod abi;
mod beam;
mod checkpoint;
mod convert;
mod decoder;
mod decoding;
mod engine;
mod ffi;
mod ggml;
#[cfg(test)]
mod gpu_tests;
mod gpus;
mod greedy;
mod kernels;
mod log;
mod mel;
mod no_speech;
mod pieces;
mod replay;
mod rules;
mod states;
mod timing;
mod trim;
mod vocabulary;
mod windows;

pub use checkpoint::DEFAULT_MODEL;
pub use decoding::Decoding;
pub use engine::{Engine, Needs, SEARCH_VERSION, VERSION, has_fast_kernels};
pub use ffi::version as whisper_cpp_version;
pub use gpus::{Device, Gpu, why_none as why_no_gpu};
