//! Speech synthesis.

mod azure;
mod command;
pub(crate) mod kokoro;
mod manner;
mod openai;
mod pace;
mod runtime;
mod service;
mod spoken;
mod synthesiser;
mod voice;

pub use manner::Manner;
pub(crate) use runtime::SpeechPlacement;
pub use runtime::{SpeechDevice, SpeechRuntime};
pub use spoken::Spoken;
pub(crate) use spoken::TtsWarnings;
pub use synthesiser::Tts;
pub use voice::Voice;
