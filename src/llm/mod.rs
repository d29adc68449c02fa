//! A language model behind an OpenAI-compatible chat endpoint, with its replies cached in the database.

mod chat;
mod completion;
mod request;

pub use chat::Chat;
pub use request::Temperature;
