//! The formats that any run can be written in.

use super::sink::Format;
use super::{audiofolder, kaldi, nemo, record, trn};

/// The first is the default.
pub const FORMATS: [Format; 10] = [
    Format::table("jsonl", record::jsonl),
    Format::table("json", record::json),
    Format::table("csv", record::csv),
    Format::table("tsv", record::tsv),
    Format::table("xlsx", record::xlsx),
    Format { needs_copies: true, ..Format::table("parquet", record::parquet) },
    Format::new("nemo", nemo::open),
    Format { splits: &["test", "validation", "train"], ..Format::new("audiofolder", audiofolder::open) },
    Format::new("kaldi", kaldi::open),
    Format::new("trn", trn::open),
];
