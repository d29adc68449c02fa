//! The formats that any run can be written in.

use super::sink::Format;
use super::{audiofolder, kaldi, nemo, record, trn};

/// The first is the default.
pub const FORMATS: [Format; 10] = [
    Format::new("jsonl", record::jsonl),
    Format::new("json", record::json),
    Format::new("csv", record::csv),
    Format::new("tsv", record::tsv),
    Format::new("xlsx", record::xlsx),
    Format::new("parquet", record::parquet),
    Format::new("nemo", nemo::open),
    Format { splits: &["test", "validation", "train"], ..Format::new("audiofolder", audiofolder::open) },
    Format::new("kaldi", kaldi::open),
    Format::new("trn", trn::open),
];
