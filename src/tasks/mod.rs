//! The benchmarks. Each is built on everything below, and nothing below knows of it.
//! What one adds to the general calls is listed here.

#[cfg(feature = "belief")]
pub mod belief;
#[cfg(feature = "cor")]
pub mod cor;

use mishear_text::score::Profile;

use crate::export::Exporter;

pub const FORMATS: [Exporter; cfg!(feature = "cor") as usize] = [
    #[cfg(feature = "cor")]
    cor::export::FORMAT,
];

pub const PROFILES: &[Profile] = cfg_select! {
    feature = "cor" => &cor::published::PROFILES,
    _ => &[],
};
