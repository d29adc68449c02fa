//! Speech recognition.

mod openai;
mod recogniser;
mod whisper;

pub use mishear_whisper::Device;
pub use openai::HttpAsr;
pub use recogniser::Asr;
pub use whisper::Whisper;
