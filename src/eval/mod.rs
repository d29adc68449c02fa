//! What the noise costs a model, on any task whose rows have a label.
//!
//! [`Questions`] are a run's rows, each in clean text and as it was heard. A model answers both, at a chat endpoint
//! or in a file of [`Predictions`], and the [`Evaluation`] says how much worse it did on the transcripts.
//!
//! ```
//! use mishear::eval::{EvalOptions, Predictions, Questions, Side};
//! use mishear::{Database, ImportOptions, Pairs};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! std::fs::write("orders.csv", "id,text,asr_text,intent\n1,我要買書,我要賣書,buy\n2,我要賣車,我要賣車,sell")?;
//! std::fs::write("model.csv", "id,clean_prediction,prediction\n1,buy,sell\n2,sell,sell")?;
//! let database = Database::open("mishear.db").await?;
//! database.import_pairs(Pairs::read("orders.csv")?, &ImportOptions::default()).await?;
//!
//! let questions = Questions::read(&database, "orders", &EvalOptions::new("intent")).await?;
//! let evaluation = questions.score(&Predictions::read("model.csv")?)?;
//! assert_eq!(evaluation.accuracy(Side::Clean).value, Some(1.0));
//! assert_eq!(evaluation.accuracy_drop().value, Some(0.5));
//! # Ok(()) }
//! ```

mod answering;
mod breakdown;
mod cells;
mod comparison;
mod correction;
mod evaluation;
mod figures;
mod format_string;
mod grades;
mod grading;
mod json;
mod labels;
mod metrics;
mod mishaps;
mod nesting;
mod notices;
mod options;
pub(crate) mod paired;
mod predictions;
mod question;
mod questions;
mod reading;
mod replies;
mod saving;
mod selection;
mod side;
mod summary;
mod tables;
mod template;

pub use comparison::ModelComparison;
pub use evaluation::Evaluation;
pub(crate) use mishaps::Mishaps;
pub(crate) use nesting::Unit;
pub(crate) use notices::Notices;
pub use options::{EvalOptions, Metric};
pub use predictions::Predictions;
pub(crate) use question::Question;
pub use questions::Questions;
pub(crate) use reading::{ReplyKind, finished, is_refusal};
pub(crate) use replies::{Prompts, Replies};
pub(crate) use selection::Selection;
pub use side::Side;
pub use summary::Summary;
pub use template::Template;
