//! The SQLite database. All SQL on it is here.

pub mod audio;
mod columns;
mod copies;
mod counts;
mod database;
mod direct;
mod filter;
mod format;
mod import;
mod locks;
mod merge;
pub mod privacy;
mod read;
mod removal;
mod replies;
mod runs;
mod shared_rows;
mod source;
mod speech_tags;
mod staged;
mod takes;
mod upkeep;
mod utterances;

pub(crate) use columns::Column;
pub(crate) use counts::Counts;
pub use database::Database;
pub use filter::Filter;
pub(crate) use filter::Matcher;
pub(crate) use import::Imported;
pub use read::Pair;
pub(crate) use read::TakeState;
pub(crate) use replies::StoredReply;
pub(crate) use runs::Run;
pub(crate) use source::Source;
pub(crate) use takes::Record;
pub(crate) use utterances::{NewUtterance, Revision, StoredUtterance};
