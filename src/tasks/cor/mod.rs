//! COR, the Conversational Orientation Reasoning benchmark: its files, a generator, and solvers.
//!
//! A speaker on a grid says which landmarks are around them. The task is to tell which way they face.

pub mod case;
mod compass;
mod curriculum;
mod curve;
pub mod eval;
pub mod export;
pub mod generate;
pub mod input;
pub mod map;
mod phrasing;
pub mod published;
mod results;
mod scene;
pub mod solve;
#[cfg(test)]
mod tests;
mod trace;
