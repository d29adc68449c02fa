//! The file formats. Each is a file or a folder that reads it and writes it, and a line in [`registry`].

pub mod conll;
pub mod csv;
pub mod json;
pub mod kaldi;
pub mod parquet;
pub mod trn;
pub mod txt;
pub mod xlsx;

pub mod detect;
pub mod registry;
pub mod row_format;
pub mod support;
pub mod write;
