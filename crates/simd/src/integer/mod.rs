//! Matrix products in 16-bit integers, which x86 processors multiply twice as fast as floats.
//!
//! Each row of the left factor and each column of the right one is scaled to a fixed length, and rounded. A dot product
//! is at most the product of the two lengths, so it fits in 32 bits, and is exact. Rounding 512 values so changes them
//! about as much as rounding them to half precision does.

mod factors;
mod product;
#[cfg(test)]
mod tests;
mod tile;

pub use factors::{COLUMNS, Left, ROWS, Right};
pub use product::Product;
