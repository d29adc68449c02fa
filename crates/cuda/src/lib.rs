//! NVIDIA's driver, as far as the engines need it. It is loaded at run time, so no build needs it.
#![allow(unsafe_code)]

mod driver;
mod gpu;
mod graph;
mod module;
mod stream;

pub use gpu::Gpu;
pub use graph::Graph;
pub use module::{Kernel, Module};
pub use stream::{Buffer, Stream};
