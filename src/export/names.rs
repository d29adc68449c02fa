//! An output's name must not promise what it does not hold.

use std::path::Path;

use crate::corpus::{self, FileLayout, Format};
use crate::util::error::{Error, Result};

const PACKED: [&str; 11] = ["7z", "br", "bz2", "lz", "lz4", "lzma", "rar", "tar", "tgz", "xz", "zip"];

/// The endings of formats that people may mean, whether or not they can be written.
const FORMATS: [&str; 36] = [
    "arrow", "avro", "csv", "db", "doc", "docx", "dta", "feather", "h5", "hdf5", "htm", "html", "json", "jsonl", "md",
    "ndjson", "npy", "npz", "ods", "orc", "parquet", "pdf", "pickle", "pkl", "pq", "sav", "sqlite", "tab", "tsv",
    "wav", "xls", "xlsb", "xlsm", "xlsx", "xml", "yaml",
];

pub fn require_known_packing(out: &Path) -> Result<()> {
    let extension = corpus::extension(out);
    if PACKED.contains(&&*extension) {
        let out = out.display();
        return Err(Error::Input(format!("cannot pack {out} as .{extension}; end its name in .gz or .zst")));
    }
    Ok(())
}

/// Refuses a name that ends as a format does, unless it is one of these.
pub fn require_ending(out: &Path, fitting: &[&str], why: &str) -> Result<()> {
    let extension = corpus::extension(out);
    if FORMATS.contains(&&*extension) && !fitting.contains(&&*extension) {
        return Err(Error::Input(format!("{why}, so {} should end in .{}", out.display(), fitting[0])));
    }
    Ok(())
}

/// What a copy of this file may end in.
pub fn endings_of(file: &FileLayout) -> &'static [&'static str] {
    match file.format {
        Format::Txt | Format::Companion { .. } => &["txt"],
        // Many a file with tabs is called CSV, but none with commas is called TSV.
        Format::Csv { delimiter: '\t', .. } => &["tsv", "csv", "tab"],
        Format::Csv { .. } => &["csv"],
        Format::Jsonl => &["jsonl", "ndjson", "json"],
        Format::Json { .. } | Format::Document { .. } => &["json"],
        Format::Xlsx { .. } if file.copy().is_some() => &["xlsx", "xlsm"],
        Format::Xlsx { .. } => &["xlsx"],
        Format::Parquet { .. } => &["parquet", "pq"],
        Format::Trn => &["trn"],
    }
}
