//! What can be measured in a recording of speech.

mod level;
mod pitch;
mod speech;

pub(crate) use level::{QUIETEST_ACTIVE, active_power, power};
pub(crate) use speech::BAND_HERTZ;
pub use speech::{BANDS, Measurements, quantile};
