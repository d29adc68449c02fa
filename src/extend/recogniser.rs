//! The registry of recognisers.
//!
//! Write a [`Backend`], which makes an [`Asr`](crate::Asr) from the keys of a TOML file, and [`register`] it.
//! [`Recogniser::read`](crate::Recogniser::read) then reads the files that name it.

pub use crate::asr::{Backend, backends, register};
pub use crate::engine::EngineFile;
