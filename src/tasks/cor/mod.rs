//! COR, the Conversational Orientation Reasoning benchmark: its files, a generator, and solvers.
//!
//! A speaker on a grid says which landmarks are around them. The task is to tell which way they face.
//! [`generate()`] writes a benchmark in its style. A [`Job`](crate::Job) makes a run of that, or of the
//! authors' files, and [`Questions`] measures what the noise costs.
//!
//! ```
//! use mishear::cor::{QuestionOptions, Questions, Side, Solver};
//! use mishear::{Database, ImportOptions, Pairs};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! std::fs::write(
//!     "cor.tsv",
//!     "text\tasr_text\tlandmarks\ttarget_direction\n\
//!      我現在在銀行，前面是飲料店\t我現在在銀行前面是飲料電\t銀行(1,1), 飲料店(1,2)\tNorth",
//! )?;
//! let database = Database::open("mishear.db").await?;
//! database.import_pairs(Pairs::read("cor.tsv")?, &ImportOptions::default()).await?;
//!
//! let questions = Questions::read(&database, "cor", &QuestionOptions::default()).await?;
//! assert_eq!(questions.solve(Solver::Exact)?.accuracy(Side::Asr), Some(0.0));
//! assert_eq!(questions.solve(Solver::Phonetic)?.accuracy(Side::Asr), Some(1.0));
//! # Ok(()) }
//! ```

mod case;
mod compass;
mod curriculum;
mod curve;
mod eval;
pub(crate) mod export;
mod generate;
pub(crate) mod input;
mod map;
mod phrasing;
pub(crate) mod published;
mod questions;
mod results;
mod row;
mod scene;
mod solve;
#[cfg(test)]
mod tests;
mod trace;

pub use crate::eval::Side;
pub use eval::Prompt;
pub use export::SET_NAMES;
pub use generate::{GenerateOptions, generate};
pub use questions::{QuestionOptions, Questions};
pub use results::Results;
pub use solve::Solver;
