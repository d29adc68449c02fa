//! The one list of formats: those that are built in, and those that a program adds.

use std::sync::{LazyLock, Mutex};

use mishear_base::error::{Error, Result};
use mishear_base::threads::lock;
use mishear_base::{Message, message};

use crate::formats::row_format::RowFormat;
use crate::formats::support::format::Format;
use crate::formats::{conll, csv, json, kaldi, parquet, trn, txt, xlsx};

static FORMATS: LazyLock<Mutex<Vec<Format>>> = LazyLock::new(|| {
    Mutex::new(vec![
        txt::TXT,
        csv::CSV,
        csv::TSV,
        json::JSON,
        json::JSONL,
        xlsx::XLSX,
        parquet::PARQUET,
        kaldi::KALDI,
        trn::TRN,
        conll::CONLL,
        txt::LINES,
    ])
});

/// Adds a format, for the rest of this process. Refuses a name or an ending that another format has.
pub fn register_format<F: RowFormat>() -> Result<()> {
    let (new, mut formats) = (Format::of::<F>(), lock(&FORMATS));
    let refuse = |cause: Message| Err(Error::Input(message!("cannot register the format {:?}: {cause}", new.name)));
    for name in new.names() {
        if name.is_empty() || name.contains(|c: char| c == '.' || c.is_uppercase()) {
            return refuse(message!("{name:?} must be a word in lower case, with no dot"));
        } else if let Some(other) = formats.iter().find(|other| other.names().any(|taken| taken == name)) {
            return refuse(message!("the format {} has {name:?} already", other.name));
        }
    }
    formats.push(new);
    Ok(())
}

/// The names of the formats that a corpus can have.
pub fn format_names() -> Vec<&'static str> {
    all().iter().map(|format| format.name).collect()
}

/// What the files of this format end in.
pub fn endings_of(name: &str) -> &'static [&'static str] {
    find(name).map_or(&[], |format| format.endings)
}

/// What the files that are read in a folder end in.
pub fn endings() -> Vec<&'static str> {
    all().iter().flat_map(|format| format.endings).copied().collect()
}

pub fn all() -> Vec<Format> {
    lock(&FORMATS).clone()
}

/// By its name, or by any of its endings.
pub fn find(name: &str) -> Option<Format> {
    lock(&FORMATS).iter().find(|format| format.names().any(|own| own == name)).copied()
}
