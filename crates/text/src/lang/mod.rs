//! The languages.

pub mod zh;
