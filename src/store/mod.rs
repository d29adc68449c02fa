//! The SQLite database. All SQL on it is here.

pub mod audio;
mod columns;
mod connection;
mod copies;
mod corpus_file;
mod counts;
mod database;
mod filter;
mod format;
mod import;
mod locks;
mod merge;
mod migrations;
mod pool;
pub mod privacy;
mod read;
mod removal;
mod replies;
mod runs;
mod shared_rows;
mod speech_tags;
mod sql;
mod staged;
mod takes;
mod upkeep;
mod utterances;

pub(crate) use columns::Column;
#[allow(unused_imports)]
pub(crate) use corpus_file::CorpusFile;
pub(crate) use counts::Counts;
pub use database::Database;
pub use filter::Filter;
pub(crate) use filter::Matcher;
pub(crate) use import::Imported;
pub use read::Pair;
pub(crate) use read::TakeState;
pub(crate) use replies::StoredReply;
pub(crate) use runs::Run;
#[allow(unused_imports)]
pub(crate) use takes::TakeRecord;
pub(crate) use utterances::{NewUtterance, Revision, StoredUtterance};
