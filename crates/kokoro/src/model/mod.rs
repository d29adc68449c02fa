//! Kokoro's layers, written once for every [`Device`](device::Device). The weights, and the names that they are found
//! by, are the ONNX file's.
//!
//! An utterance passes three stages, since its durations and its pitch are changed between them: the
//! [`Encoder`](encoder::Encoder), the [`Curves`](prosody::Curves), and the [`Decoder`](decoder::Decoder) with the
//! [`Generator`](generator::Generator).

pub mod decoder;
pub mod device;
pub mod encoder;
pub mod generator;
pub mod host;
mod layers;
mod phonemes;
pub mod prosody;
pub mod signals;
pub mod silence;
pub mod weights;
