//! How an answer is held against a label, and how many such scores make one figure.

pub mod cmrc;
mod matching;
mod pooled;
pub mod slots;
pub mod squad;
mod treebank;

pub use matching::{f1, fold, normalise};
pub use pooled::{Counts, pseudo_values};
