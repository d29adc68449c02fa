//! Speech synthesis.

mod azure;
mod command;
mod command_files;
pub(crate) mod kokoro;
mod openai;
mod pace;
mod runtime;
mod service;
mod spoken;
mod synthesiser;
mod voice;

pub use runtime::SpeechDevice;
pub(crate) use runtime::SpeechPlacement;
pub use spoken::Spoken;
pub(crate) use spoken::TtsWarnings;
pub use synthesiser::Tts;
pub(crate) use synthesiser::VOICE_FILES;
pub use voice::Voice;
