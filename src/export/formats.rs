//! The formats that any run can be written in.

use super::sink::Exporter;
use super::{audiofolder, hyporadise, kaldi, nemo, tables, trn};

/// The first is the default.
pub const FORMATS: [Exporter; 11] = [
    Exporter::table("jsonl", tables::jsonl),
    Exporter::table("json", tables::json),
    Exporter::table("csv", tables::csv),
    Exporter::table("tsv", tables::tsv),
    Exporter::table("xlsx", tables::xlsx),
    Exporter { needs_copies: true, ..Exporter::table("parquet", tables::parquet) },
    Exporter::new("nemo", nemo::open),
    Exporter { splits: &["test", "validation", "train"], ..Exporter::new("audiofolder", audiofolder::open) },
    Exporter::new("kaldi", kaldi::open),
    Exporter::new("trn", trn::open),
    Exporter::new("hyporadise", hyporadise::open),
];
