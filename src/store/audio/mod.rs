//! Where audio is held: in the folder beside a database, in memory, or on its way between machines.

mod bundle;
mod cache;
mod folder;
mod memory;

pub use bundle::{AudioBundle, TaskAudioCache};
pub use cache::AudioCache;
pub use folder::AudioStore;
pub use memory::MemoryCache;
