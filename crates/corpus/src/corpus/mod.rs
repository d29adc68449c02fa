//! From paths to the utterances of a corpus.

pub mod extras;
pub mod fetch;
pub mod file;
pub mod folder;
pub mod index;
pub mod labelling;
pub mod lookup;
pub mod open;
pub mod raw_table;
pub mod read;
