//! What several of mishear's crates need: errors, safe writing of files, HTTP, model downloads, seeded draws and threads.

pub mod error;
pub mod files;
pub mod forms;
pub mod gpu_memory;
pub mod http;
mod message;
pub mod models;
pub mod object_pool;
pub mod output;
mod pattern;
pub mod random;
mod remedy;
pub mod retry;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
pub mod threads;

pub use message::Message;
pub use pattern::pattern;
pub use remedy::Remedy;
