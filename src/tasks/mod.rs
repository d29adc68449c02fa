//! The benchmarks. Each is built on everything below, and nothing below knows of it.
//! What one adds to the general calls is listed here.

pub mod belief;
pub mod cor;

use crate::corpus::Embedded;
use crate::export::Format;
use crate::score::Profile;

pub const FORMATS: [Format; 1] = [cor::export::FORMAT];
pub const PROFILES: &[Profile] = &cor::published::PROFILES;
pub const TEXT_COLUMNS: &[Embedded] = cor::input::TEXT_COLUMNS;
pub const TRANSCRIPT_COLUMNS: &[Embedded] = cor::input::TRANSCRIPT_COLUMNS;
