//! A run's pairs, written for other tools.

mod audiofolder;
mod destination;
mod folder;
mod formats;
mod hyporadise;
mod kaldi;
mod matched;
mod matching;
pub mod names;
mod nemo;
mod options;
mod outcomes;
mod provenance;
mod record;
mod replace;
mod select;
mod sink;
mod speech_ids;
mod tables;
mod trn;
mod write;

pub use destination::Destination;
pub use formats::FORMATS;
pub use matching::Target;
pub use options::{ExportOptions, FlaggedTakes};
pub use replace::REPLACE;
pub use sink::{Export, Exporter, Sink};
