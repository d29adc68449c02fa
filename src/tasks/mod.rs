//! The benchmarks. Each is built on everything below, and nothing below knows of it.
//! What one adds to the general calls is listed here.

pub mod belief;
pub mod cor;

use mishear_text::score::Profile;

use crate::export::Format;

pub const FORMATS: [Format; 1] = [cor::export::FORMAT];
pub const PROFILES: &[Profile] = &cor::published::PROFILES;
