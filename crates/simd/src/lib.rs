//! The vector arithmetic that both engines use on the CPU. No result depends on which instructions the processor has.

mod aligned;
mod dispatch;
pub mod integer;
mod sums;

pub use aligned::Aligned;
pub use dispatch::{Enable, Instructions, dispatch};
pub use sums::{LANES, dot};
