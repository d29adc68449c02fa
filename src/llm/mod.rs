//! A language model behind an OpenAI-compatible chat endpoint, with its replies cached in the database.

mod asking;
mod cache;
mod chat;
mod completion;
mod message;
mod options;
mod request;

pub use asking::Answers;
pub use chat::{Chat, RequestCount};
pub use completion::{Reply, without_thinking};
pub use message::{ChatMessage, Image};
pub use request::Temperature;
