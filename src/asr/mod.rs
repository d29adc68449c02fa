//! Speech recognition.

mod command;
mod openai;
mod options;
mod recogniser;
mod registry;
mod whisper;

pub use mishear_whisper::Device;
pub use openai::HttpAsr;
pub use options::RecogniserOptions;
pub use recogniser::{Asr, for_run};
pub use registry::{Backend, Recogniser, backends, register};
pub use whisper::Whisper;
