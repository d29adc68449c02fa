//! Speech recognition.

mod openai;
mod recogniser;
pub(crate) mod whisper;

pub use openai::HttpAsr;
pub use recogniser::Asr;
pub use whisper::{Device, Whisper};
