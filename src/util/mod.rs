//! What any module may use: errors, atomic files, outputs, seeded draws, HTTP calls, retries and locks.

pub mod error;
pub mod files;
pub mod object_pool;
pub mod output;
pub mod random;
pub mod retry;
pub mod service;
#[cfg(test)]
pub mod testing;
pub mod threads;
