//! The engines' kernels for NVIDIA cards, and the driver that runs them. The driver is loaded at run time.
#![allow(unsafe_code)]

mod driver;
mod gpu;
mod kernels;
mod stream;

pub use gpu::Gpu;
pub use kernels::Kernels;
pub use stream::{Buffer, Priority, Stream};
