//! What voices and recognisers share: the files that describe them, and running a program as one.

mod capabilities;
mod file;
mod program;
mod program_files;
pub mod program_settings;

pub use capabilities::Capabilities;
pub use file::EngineFile;
pub use program::Program;
