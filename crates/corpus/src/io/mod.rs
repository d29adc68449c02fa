//! Bytes and text, in and out, and the limits on their size.

pub mod compression;
pub mod encoding;
pub mod error;
pub mod limits;
pub mod spool;
pub mod stream;
pub mod text;
pub mod text_out;
