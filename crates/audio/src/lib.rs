//! Sound, decoded and brought to 16 kHz mono, and the acoustic conditions that it can be put under.

mod channels;
mod clauses;
mod clip;
pub mod conditions;
mod decode;
pub mod fft;
mod g711;
pub mod measure;
pub mod resample;
mod samples;
mod stft;
mod wav;

pub use channels::Channels;
pub use clip::Clip;
pub use decode::{decode, decode_or_raw};
pub use samples::{Audio, RATE, is_silent};

/// Raise this when the same [`Audio`] would become a different [`Clip`].
pub const VERSION: u32 = 1;
