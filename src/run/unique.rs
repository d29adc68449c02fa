//! Names for what must not be taken for another of its kind. No result depends on them.

use std::hash::{BuildHasher, RandomState};

/// Twelve hexadecimal digits, which differ on every call.
pub fn unique_name() -> String {
    format!("{:012x}", RandomState::new().hash_one(std::process::id()) >> 16)
}
