//! The formats that any run can be written in.

use super::sink::Format;
use super::{audiofolder, kaldi, nemo, tables, trn};

/// The first is the default.
pub const FORMATS: [Format; 10] = [
    Format::table("jsonl", tables::jsonl),
    Format::table("json", tables::json),
    Format::table("csv", tables::csv),
    Format::table("tsv", tables::tsv),
    Format::table("xlsx", tables::xlsx),
    Format { needs_copies: true, ..Format::table("parquet", tables::parquet) },
    Format::new("nemo", nemo::open),
    Format { splits: &["test", "validation", "train"], ..Format::new("audiofolder", audiofolder::open) },
    Format::new("kaldi", kaldi::open),
    Format::new("trn", trn::open),
];
