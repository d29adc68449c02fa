//! The benchmarks. Each is built on everything below, and nothing below knows of it.

pub mod cor;
