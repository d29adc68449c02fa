//! The public calls on stored runs and on files. Each checks its options, fills in their defaults
//! and adds what the tasks offer. One that reads a database reads a single snapshot of it.

mod audit;
mod diagnose;
mod export;
mod import;
mod runs;
mod say;
mod simulate;
mod takes;
mod upkeep;

pub use audit::AuditOptions;
pub use diagnose::{Check, diagnose};
pub use import::ImportOptions;
pub use runs::RunSummary;
pub use say::{Pronunciation, Speech};
pub use simulate::SimulateOptions;
pub use takes::Takes;
pub use upkeep::Removal;
