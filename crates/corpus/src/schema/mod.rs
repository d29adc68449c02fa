//! What a file holds: its columns and their roles, its ids, and what a run records of those.

pub mod audio_column;
pub mod dialect;
pub mod embedded;
pub mod faults;
pub mod ids;
pub mod layout;
pub mod leave;
pub mod options;
pub mod patterns;
pub mod protect;
pub mod recording;
pub mod roles;
pub mod spoken;
pub mod table;
pub mod utterance;
