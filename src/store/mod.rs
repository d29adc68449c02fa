//! The SQLite database. All SQL on it is here.

pub mod audio;
mod columns;
mod copies;
mod database;
mod direct;
mod filter;
mod import;
mod locks;
mod merge;
mod read;
mod replies;
mod runs;
mod takes;
mod upkeep;
mod utterances;

pub(crate) use columns::Column;
pub use database::Database;
pub use filter::Filter;
pub(crate) use filter::Matcher;
pub(crate) use import::Imported;
pub use read::Pair;
pub(crate) use read::TakeState;
pub(crate) use replies::StoredReply;
pub(crate) use runs::{Counts, Run, Source};
pub(crate) use takes::Record;
pub(crate) use utterances::{NewUtterance, Revision, StoredUtterance};
